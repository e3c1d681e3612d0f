#include "support/process/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <system_error>
#include <thread>

namespace tenure::process {
namespace {

constexpr Millis stop_poll{5};
constexpr int cannot_run = 127;
constexpr int first_other_descriptor = STDERR_FILENO + 1;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

// Runs between fork and exec, with all signals blocked: only async-signal-safe calls.
[[noreturn]] void become(const Command& command, char* const* words, char* const* environment,
                         pid_t parent, long descriptors) {
  // The parent may have died before the death signal was set.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(cannot_run);
  std::array streams{command.input, command.output, command.errors};
  if (command.inherits_nothing && command.input < 0) streams[0] = open("/dev/null", O_RDONLY);
  // By way of higher numbers, in case a stream is itself one of the standard three.
  for (int& stream : streams) {
    if (stream >= 0) stream = fcntl(stream, F_DUPFD_CLOEXEC, first_other_descriptor);
  }
  for (int number = 0; number < first_other_descriptor; ++number) {
    if (streams[number] >= 0) dup2(streams[number], number);
  }
  if (command.inherits_nothing) {
    setsid();
    if (close_range(first_other_descriptor, ~0U, 0) != 0) {
      for (int number = first_other_descriptor; number < descriptors; ++number) close(number);
    }
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  } else {
    setpgid(0, 0);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
    execve(words[0], words, command.inherits_nothing ? environment : environ);
  }
  _exit(cannot_run);
}

}  // namespace

std::string Exit::describe() const {
  if (by_signal) return "was killed by signal " + std::to_string(code - 128);
  return code < 0 ? "exited" : "exited with code " + std::to_string(code);
}

Result<Child> Child::start(const Command& command) {
  const std::vector<char*> words = pointers_to(command.words);
  const std::vector<char*> environment = pointers_to(command.environment);
  const pid_t parent = getpid();
  const long descriptors = sysconf(_SC_OPEN_MAX);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = fork();
  if (pid == 0) become(command, words.data(), environment.data(), parent, descriptors);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid > 0) return Child(pid, command.grace);
  return Error{Code::unavailable, "cannot start " + command.words.front() + ": " +
                                      std::generic_category().message(error)};
}

Child::~Child() {
  if (grace_ > Millis{0}) signal(SIGTERM);
  for (Millis waited{0}; waited < grace_ && pid_ != 0 && !exit(); waited += stop_poll) {
    std::this_thread::sleep_for(stop_poll);
  }
  kill();
}

void Child::reap(int options) {
  if (pid_ == 0 || exit_) return;
  int status = 0;
  const auto reaped = TEMP_FAILURE_RETRY(waitpid(pid_, &status, options));
  if (reaped < 0) exit_ = Exit{-1};
  if (reaped <= 0) return;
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
