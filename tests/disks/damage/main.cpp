// Damages a cleanly stopped node's store at random places, one at a time. None may end in a wrong
// answer, a crash, or a backup that passes with rows missing.
#include <charconv>
#include <iomanip>
#include <iostream>

#include "tests/disks/damage/trial.hpp"

namespace tenure::testing {
namespace {

constexpr std::uint64_t places_between_reports = 100;

struct DamageOptions {
  std::uint64_t places = 1000;
  // Of the first place. Each later one has the next number.
  std::uint64_t seed = std::random_device()();
};

std::optional<DamageOptions> parse_damage_options(const std::vector<std::string_view>& words) {
  DamageOptions options;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if ((words[i] != "--places" && words[i] != "--seed") || i + 1 == words.size()) return {};
    std::uint64_t& number = words[i] == "--seed" ? options.seed : options.places;
    const std::string_view digits = words[i + 1];
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || end != digits.end()) return {};
  }
  if (options.places == 0) return {};
  return options;
}

// Rows hold times and random ids, so another run's bytes are not quite these.
Path keep_evidence(Specimen& specimen, const Harm& harm, std::uint64_t seed) {
  specimen.renew();
  harm.inflict();
  Path kept = std::filesystem::temp_directory_path() / ("tenure-damage-" + std::to_string(seed));
  copy_over(specimen.cluster().folder().path(), kept);
  return kept;
}

// Nothing if it failed.
std::optional<std::string> try_place(Specimen& specimen, std::uint64_t seed) {
  // Mostly the harms that a node cannot see from a file's size.
  using enum Harm::Kind;
  constexpr std::array kinds{flip_bit,  flip_bit,  flip_bit, flip_bit,
                             zero_page, zero_page, cut,      remove};
  Cluster& cluster = specimen.cluster();
  specimen.renew();
  const std::size_t logged = cluster.past_log("a").size();
  std::mt19937_64 random(seed);
  const Harm::Kind kind = kinds.at(random() % kinds.size());
  const Harm harm = random_harm(kind, files_like(specimen.data() / "store", ""), random);
  harm.inflict();
  try {
    return run_trial(specimen, harm, random() % 2 == 0);
  } catch (const std::exception& error) {
    cluster.kill("a");
    std::cout << "FAILED after " << harm.describe() << ":\n  " << error.what()
              << "\nThe node said:\n"
              << cluster.past_log("a").substr(logged) << "Replay: scripts/damage --places 1 --seed "
              << seed << "\nThe damaged directory and its config are in "
              << keep_evidence(specimen, harm, seed).string() << "\n\n"
              << std::flush;
    return std::nullopt;
  }
}

int damage_places(const DamageOptions& options) {
  std::cout << "seed " << options.seed << ", " << options.places << " places\n" << std::flush;
  Specimen specimen;
  std::map<std::string, int> tally;
  for (std::uint64_t done = 0; done < options.places;) {
    ++tally[try_place(specimen, options.seed + done).value_or("FAILED")];
    if (++done % places_between_reports == 0) std::cout << done << " places\n" << std::flush;
  }
  for (const auto& [outcome, count] : tally) {
    std::cout << std::setw(6) << count << "  " << outcome << '\n';
  }
  return tally.contains("FAILED") ? 1 : 0;
}

}  // namespace
}  // namespace tenure::testing

int main(int count, char** words) try {
  const auto options = tenure::testing::parse_damage_options({words + 1, words + count});
  if (options) return tenure::testing::damage_places(*options);
  std::cerr << "usage: scripts/damage [--places N] [--seed S]\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "damage: " << error.what() << '\n';
  return 1;
}
