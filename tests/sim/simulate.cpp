// simulate SEED         replays one seed, and tells what happens in it
// simulate FIRST COUNT  runs COUNT seeds from FIRST on
#include <unistd.h>
#include <charconv>
#include <csignal>
#include <iostream>
#include <span>

#include "tests/sim/model/chaos.hpp"

namespace {

using tenure::sim::Tally;

// A broken invariant aborts, so the words that name the seed are made ready beforehand.
std::string replay_hint;

extern "C" void on_abort(int /*signal*/) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, replay_hint.data(), replay_hint.size());
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

void print_event(tenure::Millis time, const std::string& line) {
  std::cout << time.count() << " ms\t" << line << '\n' << std::flush;
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const auto first = argc > 1 ? parse_number(arguments[1]) : std::nullopt;
  const auto count = argc > 2 ? parse_number(arguments[2]) : 1;
  if (!first || !count || argc > 3) {
    std::cerr << "usage: simulate SEED | simulate FIRST COUNT\n";
    return 2;
  }
  std::signal(SIGABRT, on_abort);
  Tally tally;
  for (std::uint64_t seed = *first; seed - *first < *count; ++seed) {
    replay_hint = "seed " + std::to_string(seed) + " failed; replay it with: " + arguments[0] +
                  " " + std::to_string(seed) + "\n";
    try {
      tally += argc == 2 ? tenure::sim::run_seed(seed, print_event) : tenure::sim::run_seed(seed);
    } catch (const std::exception& violation) {
      std::cerr << "violated: " << violation.what() << '\n' << replay_hint;
      return 1;
    }
  }
  std::cout << *count << " seeds passed: " << tally.writes << " writes and " << tally.reads
            << " reads acknowledged, " << tally.owners << " owners, " << tally.snapshots
            << " snapshots, " << tally.wipes << " lost disks, " << tally.rollbacks << " old disks, "
            << tally.amendments << " membership changes, " << tally.erasures << " erased copies, "
            << tally.recoveries << " lost coordinators, " << tally.rotted_rows << " damaged rows, "
            << tally.rotted_entries << " damaged entries, " << tally.refills << " refills, "
            << tally.strandings << " shards left to an operator\n";
}
