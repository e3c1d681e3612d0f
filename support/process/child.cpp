#include "support/process/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstring>

namespace tenure::process {
namespace {

// Between fork and exec, where nothing may allocate.
[[noreturn]] void become(const Command& command, char* const* words, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (command.input >= 0) dup2(command.input, STDIN_FILENO);
  if (command.output >= 0) dup2(command.output, STDOUT_FILENO);
  if (command.errors >= 0) dup2(command.errors, STDERR_FILENO);
  // The parent may have died before the death signal was set.
  if (getppid() == parent && (command.folder.empty() || chdir(command.folder.c_str()) == 0)) {
    execv(words[0], words);
  }
  _exit(127);
}

}  // namespace

std::string Exit::describe() const {
  return by_signal ? "was killed by signal " + std::to_string(code - 128)
                   : "exited with code " + std::to_string(code);
}

Result<Child> Child::start(const Command& command) {
  std::vector<std::string> words = command.words;
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) become(command, pointers.data(), parent);
  if (pid > 0) return Child(pid);
  return Error{Code::unavailable, "cannot start " + words.front() + ": " + std::strerror(errno)};
}

void Child::reap(int options) {
  if (pid_ == 0 || exit_) return;
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, options)) != pid_) return;
  exit_ = WIFSIGNALED(status) ? Exit{128 + WTERMSIG(status), true} : Exit{WEXITSTATUS(status)};
}

std::optional<Exit> Child::exit() {
  reap(WNOHANG);
  return exit_;
}

void Child::signal(int number) {
  if (pid_ != 0 && !exit()) ::kill(pid_, number);
}

void Child::kill() {
  signal(SIGKILL);
  reap(0);
}

}  // namespace tenure::process
