// A child process. It is stopped when this is destroyed, and killed when the thread that started it
// ends. It has its own process group, so a terminal's Ctrl-C reaches only the parent.
#pragma once

#include <sys/types.h>
#include <filesystem>
#include <vector>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::process {

struct Command {
  // The program's path, and then its arguments.
  std::vector<std::string> words;
  // Empty is the parent's.
  std::filesystem::path folder;
  // The child's standard streams; -1 is the parent's.
  int input = -1;
  int output = -1;
  int errors = -1;
  // It gets only `environment`, no descriptors but its streams, /dev/null in place of the parent's
  // input, default signal handling, and its own session.
  bool inherits_nothing = false;
  std::vector<std::string> environment;
  // How long it has to end after SIGTERM when its `Child` is destroyed. With 0 it is killed at
  // once.
  Millis grace{0};
};

struct Exit {
  // As a shell has it: 128 plus the number of a signal that ended the process. -1 is unknown, which
  // happens to a parent that ignores SIGCHLD.
  int code = 0;
  bool by_signal = false;

  // "exited with code 1", "was killed by signal 9".
  std::string describe() const;
};

class Child {
 public:
  // A program that cannot be run exits with code 127.
  static Result<Child> start(const Command& command);
  Child(Child&& other) noexcept
      : pid_(std::exchange(other.pid_, 0)), grace_(other.grace_), exit_(other.exit_) {}
  Child& operator=(Child&&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  // Empty while it runs. Never waits.
  std::optional<Exit> exit();
  // Does nothing once it has ended.
  void signal(int number);
  // Sends SIGKILL, and waits.
  void kill();

 private:
  Child(pid_t pid, Millis grace) : pid_(pid), grace_(grace) {}
  void reap(int options);

  pid_t pid_;
  Millis grace_;
  std::optional<Exit> exit_;
};

}  // namespace tenure::process
