// Injects faults into a real cluster under load, and checks what its clients saw.
// docs/internals/reliability.md describes it.
#include <algorithm>
#include <charconv>
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "tests/chaos/run/damager.hpp"
#include "tests/chaos/run/workload.hpp"

namespace tenure::chaos {
namespace {

constexpr std::uint64_t most_faults = 20000;
constexpr std::size_t violations_shown = 10;

struct RunOptions {
  std::uint64_t faults = 500;
  std::uint64_t seed = std::random_device()();
  // Each kind of fault once, in place of `faults`.
  bool once = false;
  std::vector<FaultKind> kinds = fault_kinds(true);
};

std::optional<RunOptions> parse_run_options(const std::vector<std::string_view>& words) {
  RunOptions options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--once") {
      options.once = true;
      continue;
    }
    if (words[i] == "--kinds" && i + 1 < words.size()) {
      const auto kinds = parse_kinds(words[++i]);
      if (!kinds) return {};
      options.kinds = *kinds;
      continue;
    }
    if ((words[i] != "--faults" && words[i] != "--seed") || i + 1 == words.size()) return {};
    std::uint64_t& number = words[i] == "--seed" ? options.seed : options.faults;
    const std::string_view digits = words[++i];
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || end != digits.end()) return {};
  }
  if (options.faults == 0 || options.faults > most_faults) return {};
  return options;
}

void print_tally(const std::string& title, const Tally& tally) {
  std::cout << '\n' << title << '\n';
  for (const auto& [name, count] : tally) {
    std::cout << "  " << std::left << std::setw(24) << name << std::right << std::setw(10) << count
              << '\n';
  }
}

class Run {
 public:
  Run(const RunOptions& options, bool with_network)
      : seed_(options.seed),
        kinds_(options.kinds),
        faults_(options.once ? kinds_.size() : options.faults),
        testbed_(stage_, with_network) {}

  // Gives the exit code.
  int perform() {
    say("seed " + std::to_string(seed_) + ", " + std::to_string(faults_) + " faults");
    try {
      play();
    } catch (const std::exception& error) {
      failures_.emplace_back(error.what());
    }
    if (stop_signal() != 0) return 128 + stop_signal();
    const History history = workload_.take_history();
    judge(history);
    if (failures_.empty()) {
      std::cout << "\nPassed in " << run_time() / 1000000 << " s. The copies are equal.\n";
      return 0;
    }
    report_failure(history);
    return 1;
  }

 private:
  void say(const std::string& line) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(1) << std::setw(7)
         << static_cast<double>(run_time()) / 1e6 << " s  " << line << '\n';
    diary_ += text.str();
    std::cout << text.str() << std::flush;
  }

  // Writes come first: until one has been committed, a copy that is gone can still be listed.
  void await_recovery() {
    const Instant since = run_time();
    testbed_.await("every world acknowledges a write", [&] { return stage_.all_serve(since); });
    testbed_.await_whole();
  }

  void inject(const Fault& fault) {
    ++injected_[fault.kind];
    if (is_damage(fault.kind)) return damager_.inflict(fault);
    testbed_.inject(fault);
  }

  void play() {
    const std::time_t began = std::time(nullptr);
    diary_ += std::string("the nodes' clocks now show ") + std::ctime(&began);
    testbed_.heal();
    testbed_.await_whole();
    workload_.start(seed_);
    std::size_t count = 0;
    for (const Round& round : make_schedule(seed_, faults_, kinds_)) {
      round.is_hasty ? testbed_.pause(round.stagger) : await_recovery();
      for (const Fault& fault : round.faults) {
        const bool is_first = &fault == &round.faults.front();
        say(std::to_string(++count) + "/" + std::to_string(faults_) + (is_first ? "  " : "  + ") +
            fault.describe() +
            (is_first ? "  (" + std::to_string(stage_.acknowledged()) + " writes so far)" : ""));
        inject(fault);
        testbed_.pause(&fault == &round.faults.back() ? round.hold : round.stagger);
      }
      testbed_.heal();
      damager_.see_mended();
    }
    await_recovery();
    say("the cluster is whole; reading the worlds");
    workload_.finish();
    say("comparing the copies");
    testbed_.await_whole();
    testbed_.verify();
    effects_ = testbed_.effects();
    std::ranges::move(damager_.effects(), std::back_inserter(effects_));
  }

  void demand_proof(const Tally& progress) {
    const auto lacks = [this](const std::string& name) {
      failures_.push_back("the run proves too little: it had no " + name);
    };
    const auto was_injected = [this](FaultKind kind) { return injected_.contains(kind); };
    for (const auto& [name, count, causes] : effects_) {
      if (count == 0 && std::ranges::any_of(causes, was_injected)) lacks(name);
    }
    // A shorter run may lack some of these by chance.
    if (faults_ < fault_kinds(false).size()) return;
    for (const auto& [name, count] : progress) {
      if (count == 0) lacks(name);
    }
  }

  void judge(const History& history) {
    const std::vector<Violation> violations = check(history);
    for (const Violation& violation : violations) failures_.push_back(violation.text);
    const Tally progress = progress_of(history);
    if (failures_.empty()) demand_proof(progress);

    Tally faults;
    for (const auto& [kind, count] : injected_) faults.emplace_back(name_of(kind), count);
    print_tally("Faults", faults);
    Tally effects;
    for (const Effect& effect : effects_) effects.emplace_back(effect.name, effect.count);
    if (!effects.empty()) print_tally("Their effects", effects);
    print_tally("Clients", progress);
    const auto is_unknown = [](const Operation& op) {
      return op.outcome == Outcome::unknown && !op.token.empty();
    };
    Tally totals{{"operations", std::ssize(history.operations)},
                 {"unknown outcomes", std::ranges::count_if(history.operations, is_unknown)}};
    // Without the journals nothing was checked.
    if (!history.journals.empty()) totals.emplace_back("violations", std::ssize(violations));
    print_tally("In all", totals);
  }

  void report_failure(const History& history) {
    std::cout << "\nFAILED with seed " << seed_ << ":\n";
    for (std::size_t i = 0; i < std::min(failures_.size(), violations_shown); ++i) {
      std::cout << "  " << failures_[i] << '\n';
    }
    std::string name = std::filesystem::temp_directory_path() / "tenure-chaos-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    const std::filesystem::path folder = name;
    std::ofstream(folder / "faults.txt") << diary_;
    std::ofstream failures(folder / "failures.txt");
    for (const std::string& failure : failures_) failures << failure << '\n';
    std::ofstream lines(folder / "history.jsonl");
    write_history(lines, history);
    std::cout << "The history, the logs and the nodes' data are in " << name << '\n';
    testbed_.keep_evidence(folder);
  }

  std::uint64_t seed_;
  std::vector<FaultKind> kinds_;
  std::size_t faults_;
  Stage stage_;
  Testbed testbed_;
  Workload workload_{testbed_, stage_};
  Damager damager_{testbed_, [this](const std::string& line) { say("    " + line); }};
  std::map<FaultKind, std::int64_t> injected_;
  std::vector<Effect> effects_;
  std::string diary_;
  std::vector<std::string> failures_;
};

int run_chaos(const std::vector<std::string_view>& words) {
  std::optional<RunOptions> options = parse_run_options(words);
  if (!options) {
    std::cerr << "usage: chaos [--faults N | --once] [--seed S] [--kinds KIND,...]\n"
              << "N is from 1 to " << most_faults << ", and the kinds are:";
    for (const char* name : fault_names) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  catch_stop_signals();
  const Status network = enter_own_network();
  const bool leaves_out = !network && std::erase_if(options->kinds, needs_network) > 0;
  const int code = options->kinds.empty() ? 1 : Run(*options, static_cast<bool>(network)).perform();
  if (leaves_out) {
    std::cout << "Left out: isolate, cut_link and one_way, which use a network namespace and "
              << "nftables (" << network.error().message << ").\n";
  }
  return code;
}

}  // namespace
}  // namespace tenure::chaos

int main(int count, char** words) try {
  return tenure::chaos::run_chaos({words + 1, words + count});
} catch (const std::exception& error) {
  std::cerr << "chaos: " << error.what() << '\n';
  return 1;
}
