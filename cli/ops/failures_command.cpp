#include "cli/ops/failures_command.hpp"

#include <iostream>

#include "cli/store/store_tools.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

struct FailuresOptions {
  TargetFlags target;
  std::string world;
  std::string retry;
  std::string discard;
  bool json = false;
};

// All that a game or a player has written is shown as JSON, so it cannot steer the terminal.
std::string failure_lines(const Value& failure) {
  std::string text = to_json(failure["id"]) + "  " + utc_time(failure["at"].as<std::int64_t>()) +
                     "  " + failure["kind"].as<std::string>() + " " + to_json(failure["name"]);
  if (!failure["to"].is_null()) text += " to " + to_json(failure["to"]);
  if (!failure["by"].is_null()) text += ", by " + to_json(failure["by"]);
  text += "\n  error: " + to_json(failure["error"]) + "\n";
  if (!failure["data"].is_null()) text += "  data:  " + to_json(failure["data"]) + "\n";
  return text;
}

Status print_failures(const Target& target, const FailuresOptions& options) {
  Map request{{"world", options.world.empty() ? Value() : options.world}};
  std::size_t count = 0;
  do {
    const Result<Value> page = ask_admin(target, "admin.failures", request);
    if (!page) return page.error();
    for (const Value& failure : (*page)["failures"].as<Array>()) {
      ++count;
      std::cout << (options.json ? to_json(failure) + "\n" : failure_lines(failure));
    }
    request["cursor"] = (*page)["next"];
  } while (!request["cursor"].is_null());
  if (count == 0 && !options.json) std::cout << "No failed work is waiting.\n";
  return {};
}

Status run_failures(const FailuresOptions& options) {
  const int given = (options.world.empty() ? 0 : 1) + (options.retry.empty() ? 0 : 1) +
                    (options.discard.empty() ? 0 : 1);
  if (given > 1) return Error{Code::bad_request, "give only one of WORLD, --retry and --discard"};
  const Result<Target> target = choose_target(options.target);
  if (!target) return target.error();
  const std::string id = options.retry + options.discard;
  if (id.empty()) return print_failures(*target, options);
  const bool retries = !options.retry.empty();
  const Result<Value> done =
      ask_admin(*target, retries ? "admin.retry" : "admin.discard", {{"id", id}});
  if (!done) return done.error();
  if (!options.json) std::cout << (retries ? "Retried " : "Discarded ") << quote(id) << ".\n";
  return {};
}

}  // namespace

Command failures_command() {
  const auto options = std::make_shared<FailuresOptions>();
  return {
      "failures", "List, retry or discard the messages, wakes and leaves that have failed",
      R"(A message that is retried is sent again. If it fails again, it is listed under a new id. Outside
`tenure dev` this needs the admin token.

Example:
  tenure failures --config cluster.toml
  tenure failures --retry town/7 --config cluster.toml)",
      with_admin_flags({{"WORLD", &options->world, "ID", "Only those of this world"},
                        {"--retry", &options->retry, "ID", "Run this one again"},
                        {"--discard", &options->discard, "ID", "Give this one up for good"},
                        {"--json", &options->json, "", "Print each as one line of JSON"}},
                       options->target),
      [options] { return run_failures(*options); }};
}

}  // namespace tenure::cli
