// A running program and the processes that it starts, with its output kept in files. Destruction
// kills them all. For the main thread, since a child dies with the thread that started it.
#pragma once

#include "support/process/child.hpp"
#include "support/process/descriptor.hpp"
#include "tests/cluster/harness/expect.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {

using Words = std::vector<std::string>;

inline const std::string tenure_program = testing::build_path("tenure");

bool is_running(pid_t pid);

class Program {
 public:
  // `words` may start with NAME=VALUE, as in a shell. The caller's TENURE_ variables are dropped.
  explicit Program(const Words& words, const std::filesystem::path& folder = {},
                   std::string_view input = {});
  ~Program() { kill(); }

  pid_t pid() const { return child_.pid(); }
  // Its children, theirs, and so on.
  std::vector<pid_t> descendants();
  std::string output() const { return read_file(files_.path() / "output"); }
  std::string errors() const { return read_file(files_.path() / "errors"); }

  std::optional<process::Exit> exit() { return child_.exit(); }
  // Gives the exit code.
  int wait();
  // Throws if the program ends first.
  void await_output(const std::string& text);

  void signal(int number) { child_.signal(number); }
  // These three act on the descendants too, and the first two return once they have taken effect.
  void kill();
  void freeze();
  void thaw();

 private:
  void signal_all(int number);

  TempDir files_;
  process::Child child_;
  // The descendants last seen, which `kill` ends even if the program has ended without them.
  std::vector<pid_t> known_;
};

}  // namespace tenure::testing
