// mutants NAME: breaks one rule of the replication code, and runs seeds until the simulator sees a
// guarantee fail. Exits with 0 if it does, and with 1 if the fault gets through every seed.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>

#include "storage/replication/mutation.hpp"
#include "tests/sim/model/chaos.hpp"

namespace {

using tenure::replication::Mutation;

// Many times what any fault needs, so that a change of the code that shifts the seeds fails
// nothing.
constexpr std::uint64_t most_seeds = 20000;

constexpr auto mutations = std::to_array<std::pair<std::string_view, Mutation>>({
    {"commit_without_last_copy", Mutation::commit_without_last_copy},
    {"ack_before_sync", Mutation::ack_before_sync},
    {"ignore_fence", Mutation::ignore_fence},
    {"take_over_out_of_sync", Mutation::take_over_out_of_sync},
    {"ack_log_length", Mutation::ack_log_length},
    {"shrink_before_confirmed", Mutation::shrink_before_confirmed},
    {"grow_without_waiting", Mutation::grow_without_waiting},
    {"forget_unanswered", Mutation::forget_unanswered},
    {"ignore_store_id", Mutation::ignore_store_id},
    {"read_without_round", Mutation::read_without_round},
    {"hand_over_to_any", Mutation::hand_over_to_any},
    {"skip_inquiry", Mutation::skip_inquiry},
    {"recover_longest_log", Mutation::recover_longest_log},
    {"erase_on_old_record", Mutation::erase_on_old_record},
    {"refill_unchecked", Mutation::refill_unchecked},
    {"refill_in_sync", Mutation::refill_in_sync},
});

// With no core dump.
extern "C" void leave_quietly(int /*signal*/) {
  _exit(1);
}

[[noreturn]] void search(std::string_view name, std::uint64_t& seed) {
  for (; seed <= most_seeds; ++seed) {
    try {
      tenure::sim::run_seed(seed);
    } catch (const tenure::sim::Violation& violation) {
      std::cout << name << " is caught by seed " << seed << ": " << violation.what() << '\n'
                << std::flush;
      _exit(0);
    } catch (const std::exception& /*stall*/) {
      // That the cluster stops does not show that it could lose data.
      continue;
    }
  }
  _exit(1);
}

// The code's own invariants abort. That does not count either: the simulator's checks have to find
// the fault by themselves. So the search runs in a child process, and goes on after such a seed.
bool is_caught(std::string_view name) {
  void* shared = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return false;
  auto& seed = *static_cast<std::uint64_t*>(shared);
  for (seed = 1; seed <= most_seeds; ++seed) {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGABRT, leave_quietly);
      close(STDERR_FILENO);
      search(name, seed);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) return false;
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view name = argc == 2 ? argv[1] : "";
  const auto* chosen = std::ranges::find_if(mutations, [&](auto& m) { return m.first == name; });
  if (chosen == mutations.end()) {
    std::cerr << "usage: mutants NAME, where NAME is one of:\n";
    for (const auto& mutation : mutations) std::cerr << "  " << mutation.first << '\n';
    return 2;
  }
  tenure::replication::active_mutation = chosen->second;
  if (is_caught(name)) return 0;
  std::cerr << name << " got through " << most_seeds << " seeds\n";
  return 1;
}
