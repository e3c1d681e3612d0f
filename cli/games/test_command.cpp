#include "cli/games/test_command.hpp"

#include <algorithm>
#include <deque>
#include <iostream>
#include <sstream>

#include "actors/kinds/declare.hpp"
#include "cli/games/bundler.hpp"
#include "cli/games/languages.hpp"
#include "game/script/js/test_kit.hpp"
#include "game/script/lua/test_kit.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

constexpr std::size_t test_lines_kept = 100;

struct GameTestOptions {
  std::string path = std::filesystem::is_directory("games") ? "games" : ".";
  std::string filter;
  std::string config;
  std::int64_t timeout = 10;
  bool verbose = false;
};

class GameTester {
 public:
  GameTester(const GameTestOptions& options, const game::Limits& limits)
      : options_(&options), limits_(limits) {}

  void test_game(const std::filesystem::path& entry) {
    folder_ = entry.parent_path() / "";
    const Result<std::vector<game::script::TestFile>> files = game::script::find_tests(entry);
    if (files && files->empty()) return;
    const Result<game::Bundle> bundle = files ? read_game(entry) : files.error();
    if (!bundle) return report(entry, bundle.error(), "");
    const game::script::Log log = [this](auto source, auto text) { keep_line(source, text); };
    const Result<game::GamePtr> game = any_loader(limits_, log, Purpose::testing)(*bundle);
    if (!game) return report(entry, game.error(), folder_);
    const game::script::TestSetup setup{
        **game, limits_, std::chrono::seconds(options_->timeout), log,
        [&](std::string_view id) { return neighbour(entry, id, log); }};
    for (const game::script::TestFile& file : *files) test_file(setup, file);
  }

  Status finish() const {
    if (failed_ > 0) {
      return Error{Code::script_error,
                   std::to_string(failed_) + " failed, " + std::to_string(passed_) + " passed"};
    }
    if (passed_ > 0) {
      std::cout << passed_ << " passed\n";
      return {};
    }
    return game::file_error(options_->path,
                            options_->filter.empty()
                                ? "there are no tests; write them in NAME/test.lua, or test.ts"
                                : "no test's file or name holds " + quote(options_->filter));
  }

 private:
  // The games beside `entry` are loaded only when a test needs one, and its namesake first.
  Result<const game::Game*> neighbour(const std::filesystem::path& entry, std::string_view id,
                                      const game::script::Log& log) {
    auto entries = game::game_entries(entry.has_parent_path() ? entry.parent_path() : ".");
    if (!entries) return entries.error();
    std::ranges::sort(*entries, {},
                      [&](const auto& other) { return std::pair(other.stem() != id, other); });
    std::optional<Error> failure;
    for (const std::filesystem::path& other : *entries) {
      const auto [known, is_new] = neighbours_.try_emplace(other);
      if (is_new) {
        const Result<game::Bundle> bundle = read_game(other);
        known->second =
            bundle ? any_loader(limits_, log, Purpose::testing)(*bundle) : bundle.error();
      }
      const Result<game::GamePtr>& game = known->second;
      if (game && (*game)->manifest().id == id) return game->get();
      if (!game && !failure) failure = game.error();
    }
    return failure.value_or(
        Error{Code::unknown_game, "there is no game " + quote(id) + " beside " + entry.string()});
  }

  void test_file(const game::script::TestSetup& setup, const game::script::TestFile& file) {
    printed_.clear();
    const bool is_lua = file.name.ends_with(".lua");
    const Result<std::string> module =
        is_lua ? std::string()
               : bundle_module(file.entry, file.name.substr(file.name.find('/') + 1));
    if (!module) return report(file.name, module.error(), "");
    const auto run = [&](std::optional<std::size_t> chosen) {
      return is_lua ? game::lua::run_test_file(setup, file, chosen)
                    : game::js::run_test_file(setup, file, *module, chosen);
    };
    const Result<std::vector<std::string>> names = run(std::nullopt);
    if (!names) return report(file.name, names.error(), folder_);
    for (std::size_t index = 0; index < names->size(); ++index) {
      const std::string title = file.name + ": " + (*names)[index];
      if (title.find(options_->filter) == std::string::npos) continue;
      printed_.clear();
      const Result<std::vector<std::string>> ran = run(index);
      report(title, ran ? Status() : ran.error(), folder_);
    }
  }

  void keep_line(std::string_view source, std::string_view text) {
    if (printed_.size() > test_lines_kept) {
      printed_.pop_front();
      printed_.front() = "(earlier lines are left out)";
    }
    printed_.push_back(std::string(source) + ": " + std::string(text));
  }

  // `folder` makes the path at the start of an error one that an editor can open.
  void report(const std::string& title, const Status& outcome, const std::string& folder) {
    ++(outcome ? passed_ : failed_);
    std::cout << (outcome ? "ok    " : "FAIL  ") << game::one_line(title) << '\n';
    if (!outcome || options_->verbose) {
      for (const std::string& line : printed_) std::cout << "      | " << line << '\n';
    }
    printed_.clear();
    std::istringstream lines(outcome ? "" : folder + outcome.error().message);
    for (std::string line; std::getline(lines, line);) {
      std::cout << "      " << game::one_line(line) << '\n';
    }
    std::cout.flush();
  }

  const GameTestOptions* options_;
  game::Limits limits_;
  std::string folder_;
  std::map<std::filesystem::path, Result<game::GamePtr>> neighbours_;
  std::deque<std::string> printed_;
  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
};

Status run_game_tests(const GameTestOptions& options) {
  const Result<config::Config> config =
      options.config.empty() ? config::Config() : config::load(options.config);
  if (!config) return config.error();
  const Result<std::vector<std::filesystem::path>> entries = game::games_at(options.path);
  if (!entries) return entries.error();
  GameTester tester(options, actors::game_limits(*config));
  for (const std::filesystem::path& entry : *entries) tester.test_game(entry);
  return tester.finish();
}

}  // namespace

Command test_command() {
  const auto given = std::make_shared<GameTestOptions>();
  return {
      "test",
      "Run a game's own tests, with a fake clock and no server",
      R"(Tests are in NAME/test.ts, NAME/*.test.ts, NAME/test.lua, NAME/*_test.lua and NAME/tests/.
It exits with 1 if one fails, or if there are none.

Example:
  tenure test examples/cards --filter timeout)",
      {{"GAME_DIR", &given->path, "DIR",
        "A game, or a folder of games (games if it exists, or else .)"},
       {"--filter", &given->filter, "TEXT", "Run only the tests whose file or name holds this"},
       {"--timeout", &given->timeout, "SECONDS", "The CPU time of one test (10)", false, 1, 86400},
       {"--config", &given->config, "FILE", "Take the games' limits from this file"},
       {"--verbose", &given->verbose, "", "Show what tests print even if they pass"}},
      [given] { return run_game_tests(*given); }};
}

}  // namespace tenure::cli
