#include <algorithm>
#include <iostream>

#include "cli/store/store_commands.hpp"
#include "cli/store/store_tools.hpp"
#include "cli/table.hpp"
#include "wire/json.hpp"

namespace tenure::cli {
namespace {

struct WorldsOptions {
  TargetFlags target;
  std::string game;
  std::string search;
  std::string after;
  std::int64_t limit = INT64_MAX;
  bool json = false;
};

Row world_row(const Value& world) {
  Row row;
  for (const char* name : {"world", "game", "status", "visibility", "member_count", "seq"}) {
    const auto* text = world[name].get_if<std::string>();
    row.push_back(text != nullptr ? *text : world[name].is_null() ? "-" : to_json(world[name]));
  }
  const auto* updated = world["updated_at"].get_if<std::int64_t>();
  row.insert(row.end(), {updated != nullptr ? utc_time(*updated) : "-", to_json(world["shard"]),
                         world["owner"].as<std::string>()});
  return row;
}

Status run_worlds(const WorldsOptions& options) {
  constexpr std::int64_t page_size = 1000;
  const Result<Target> target = choose_target(options.target);
  if (!target) return target.error();
  const Row heading{"WORLD", "GAME",    "STATUS", "VISIBILITY", "MEMBERS",
                    "SEQ",   "UPDATED", "SHARD",  "OWNER"};
  std::vector<Row> rows{heading};
  Value after = options.after;
  for (std::int64_t left = options.limit; left > 0 && !after.is_null();) {
    const Result<Value> page = ask_admin(*target, "admin.worlds",
                                         {{"game", options.game},
                                          {"search", options.search},
                                          {"after", after},
                                          {"limit", std::min(left, page_size)}});
    if (!page) return page.error();
    for (const Value& world : (*page)["worlds"].as<Array>()) {
      --left;
      // A long list comes as several tables, so that memory stays bounded.
      if (std::ssize(rows) > page_size)
        std::cout << to_table(std::exchange(rows, {heading})) << '\n';
      if (options.json) {
        std::cout << to_json(world) << '\n';
      } else {
        rows.push_back(world_row(world));
      }
    }
    after = (*page)["next"];
  }
  if (!options.json) std::cout << to_table(rows);
  return {};
}

}  // namespace

Command worlds_command() {
  const auto options = std::make_shared<WorldsOptions>();
  return {"worlds", "List the worlds of a cluster, private and closed ones too",
          R"(It wakes none of them. Outside `tenure dev` this needs the admin token.

Example:
  tenure worlds --config cluster.toml --game bank --search friday)",
          with_admin_flags(
              {{"--game", &options->game, "ID", "Only those of this game"},
               {"--search", &options->search, "TEXT", "Only those with this in their id or label"},
               {"--after", &options->after, "WORLD", "Start after this one"},
               {"--limit", &options->limit, "N", "Stop after this many (all)", false, 1},
               {"--json", &options->json, "", "Print each as one line of JSON"}},
              options->target),
          [options] { return run_worlds(*options); }};
}

}  // namespace tenure::cli
