#include "storage/lease/managed/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <system_error>
#include <thread>

namespace tenure::lease {
namespace {

// Enough for an etcd leader to hand over. One whose peers are stopping too would wait for seconds.
constexpr Millis stop_grace{300};
constexpr Millis stop_poll{5};
constexpr int cannot_run = 127;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, with all signals blocked: only async-signal-safe calls.
[[noreturn]] void become(char* const* command, char* const* environment, int output, pid_t parent,
                         long descriptors) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(cannot_run);
  setsid();
  // By way of a higher number, in case `output` is itself one of the standard three.
  const int log = fcntl(output, F_DUPFD, STDERR_FILENO + 1);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  if (close_range(STDERR_FILENO + 1, ~0U, 0) != 0) {
    for (int number = STDERR_FILENO + 1; number < descriptors; ++number) close(number);
  }
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(command[0], command, environment);
  _exit(cannot_run);
}

}  // namespace

Child::Child(std::vector<std::string> command, std::vector<std::string> environment, int output) {
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  const pid_t parent = getpid();
  const long descriptors = sysconf(_SC_OPEN_MAX);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t forked = fork();
  if (forked == 0) become(arguments.data(), variables.data(), output, parent, descriptors);
  if (forked < 0) ending_ = "could not start: " + std::generic_category().message(errno);
  pid_ = std::max(forked, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Child::~Child() {
  if (ending()) return;
  kill(pid_, SIGTERM);
  for (Millis waited{0}; waited < stop_grace; waited += stop_poll) {
    std::this_thread::sleep_for(stop_poll);
    if (ending()) return;
  }
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
}

const std::optional<std::string>& Child::ending() {
  if (ending_) return ending_;
  int status = 0;
  const pid_t reaped = waitpid(pid_, &status, WNOHANG);
  if (reaped == 0) return ending_;
  pid_ = 0;
  if (reaped < 0) {
    ending_ = "exited";
  } else if (WIFSIGNALED(status)) {
    ending_ = "was killed by signal " + std::to_string(WTERMSIG(status));
  } else {
    ending_ = "exited with status " + std::to_string(WEXITSTATUS(status));
  }
  return ending_;
}

}  // namespace tenure::lease
