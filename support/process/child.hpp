// A child process. It is killed when this is destroyed, and when the thread that started it ends.
// It has its own process group, so a terminal's Ctrl-C reaches only the parent.
#pragma once

#include <sys/types.h>
#include <filesystem>
#include <vector>

#include "support/process/descriptor.hpp"
#include "wire/error.hpp"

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
};

struct Exit {
  // As a shell has it: 128 plus the number of a signal that ended the process.
  int code = 0;
  bool by_signal = false;

  // "exited with code 1", "was killed by signal 9".
  std::string describe() const;
};

class Child {
 public:
  // A program that cannot be run exits with code 127.
  static Result<Child> start(const Command& command);
  Child(Child&& other) noexcept : pid_(std::exchange(other.pid_, 0)), exit_(other.exit_) {}
  Child& operator=(Child&&) = delete;
  ~Child() { kill(); }

  pid_t pid() const { return pid_; }
  // Empty while it runs. Never waits.
  std::optional<Exit> exit();
  // Does nothing once it has ended.
  void signal(int number);
  // Sends SIGKILL, and waits.
  void kill();

 private:
  explicit Child(pid_t pid) : pid_(pid) {}
  void reap(int options);

  pid_t pid_;
  std::optional<Exit> exit_;
};

}  // namespace tenure::process
