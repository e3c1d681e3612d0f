// A child process that cannot outlive the thread that started it. Belongs to that thread.
#pragma once

#include <string>
#include <vector>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::lease {

class Child {
 public:
  // `command[0]` is a path. The child has only `environment`, default signal handling, no
  // descriptors but its `output`, and its own session, which a terminal's Ctrl-C does not reach.
  // If it cannot start, `ending` says so.
  Child(std::vector<std::string> command, std::vector<std::string> environment, int output);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // SIGTERM, and SIGKILL after 300 ms.
  ~Child();

  // 0 once `ending` has reported.
  int pid() const { return pid_; }
  // Nothing while it runs, and then "exited with status 1" or the like.
  const std::optional<std::string>& ending();

 private:
  int pid_ = 0;
  std::optional<std::string> ending_;
};

}  // namespace tenure::lease
