#include "tests/cluster/harness/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <csignal>
#include <map>
#include <sstream>

namespace tenure::testing {
namespace {

namespace fs = std::filesystem;

struct ProcessState {
  // As `ps` shows it. X is gone.
  char letter = 'X';
  pid_t parent = 0;
};

ProcessState state_of(const fs::path& entry) {
  const std::string line = read_file(entry / "stat");
  ProcessState state;
  if (line.empty()) return state;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> state.letter >> state.parent;
  return state;
}

// Whether each thread that the process still has is in one of these states.
bool all_threads_in(pid_t pid, std::string_view letters) {
  std::error_code gone;
  for (fs::directory_iterator thread("/proc/" + std::to_string(pid) + "/task", gone), end;
       !gone && thread != end; thread.increment(gone)) {
    if (letters.find(state_of(*thread).letter) == std::string_view::npos) return false;
  }
  return true;
}

process::Child launch(const TempDir& files, const Words& words, const fs::path& folder,
                      std::string_view input) {
  // Orphans become our children, so that `kill` can wait until their ports and files are free.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto file = [&](const char* name, std::string_view content) {
    return process::Descriptor(
        open(files.write(name, content).c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
  };
  const process::Descriptor in = file("input", input);
  const process::Descriptor out = file("output", "");
  const process::Descriptor errors = file("errors", "");
  Words all{"/usr/bin/env", "-uTENURE_URL", "-uTENURE_USER", "-uTENURE_TOKEN"};
  all.insert(all.end(), words.begin(), words.end());
  return or_throw(process::Child::start({all, folder, in.get(), out.get(), errors.get()}));
}

}  // namespace

bool is_running(pid_t pid) {
  return !all_threads_in(pid, "ZX");
}

Program::Program(const Words& words, const fs::path& folder, std::string_view input)
    : child_(launch(files_, words, folder, input)) {}

std::vector<pid_t> Program::descendants() {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    children.emplace(state_of(*entry).parent, std::stoi(name));
  }
  std::vector<pid_t> family{pid()};
  for (std::size_t i = 0; i < family.size(); ++i) {
    const auto [first, last] = children.equal_range(family[i]);
    for (auto child = first; child != last; ++child) family.push_back(child->second);
  }
  family.erase(family.begin());
  known_ = family;
  return family;
}

int Program::wait() {
  wait_until("the program ends", [&] { return exit().has_value(); });
  return exit()->code;
}

void Program::await_output(const std::string& text) {
  wait_until("the program prints \"" + text + "\"", [&] {
    const auto ended = exit();
    if (output().find(text) != std::string::npos) return true;
    if (ended)
      throw std::runtime_error("the program " + ended->describe() + ":\n" + output() + errors());
    return false;
  });
}

void Program::kill() {
  signal_all(SIGKILL);
  child_.kill();
  // Parents come first, so by its turn each is either gone or our own child.
  for (const pid_t orphan : std::exchange(known_, {})) {
    if (waitpid(orphan, nullptr, WNOHANG) != 0) continue;
    ::kill(orphan, SIGKILL);
    waitpid(orphan, nullptr, 0);
  }
}

void Program::signal_all(int number) {
  if (exit()) return;
  const std::vector<pid_t> others = descendants();
  child_.signal(number);
  for (const pid_t other : others) ::kill(other, number);
}

void Program::freeze() {
  signal_all(SIGSTOP);
  wait_until("the program is frozen", [&] { return all_threads_in(pid(), "TtZX"); });
}

void Program::thaw() {
  signal_all(SIGCONT);
}

}  // namespace tenure::testing
