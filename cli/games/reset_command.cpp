#include "cli/games/reset_command.hpp"

#include <algorithm>
#include <iostream>
#include <thread>

#include "cli/run/node_command.hpp"
#include "clients/cpp/client.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

// It sends no token, and only `tenure dev` takes admin operations without one. So it cannot empty a
// real cluster, whatever listens on the port.
Result<Value> ask_dev(const client::Url& url, std::string_view op, const Map& fields) {
  constexpr int most_pauses = 100;
  for (int pauses = 0;; ++pauses) {
    const Result<Value> reply = client::post(url, {}, op, fields);
    if (!reply) {
      return Error{reply.error().code, reply.error().message + "; is `tenure dev` running there?"};
    }
    Result<Value> result = client::result_of(*reply);
    if (result) return result;
    const Code code = result.error().code;
    if (code == Code::unauthenticated || code == Code::forbidden) {
      return Error{code, url.to_string() + " is not `tenure dev`, and nothing else can be reset"};
    }
    if (code != Code::too_fast || pauses == most_pauses) return result;
    std::this_thread::sleep_for(Millis{100});
  }
}

Status check_is_served(const client::Url& url, const std::string& game) {
  const Result<Value> served = ask_dev(url, "admin.games", {});
  if (!served) return served.error();
  const auto is_it = [&](const Value& each) { return each["id"] == Value(game); };
  if (std::ranges::any_of((*served)["games"].as<Array>(), is_it)) return {};
  return Error{Code::unknown_game, url.to_string() + " has no game " + quote(game)};
}

// All are listed before any is deleted, so that a world which a player makes meanwhile stays.
Result<Array> worlds_to_reset(const client::Url& url, const std::string& game) {
  Array worlds;
  for (Value after = ""; !after.is_null();) {
    const Result<Value> page = ask_dev(url, "admin.worlds", {{"game", game}, {"after", after}});
    if (!page) return page.error();
    for (const Value& row : (*page)["worlds"].as<Array>()) worlds.push_back(row["world"]);
    after = (*page)["next"];
  }
  return worlds;
}

Status run_reset(const client::Url& url, const std::string& game) {
  if (Status served = check_is_served(url, game); !served) return served;
  const Result<Array> worlds = worlds_to_reset(url, game);
  if (!worlds) return worlds.error();
  for (const Value& world : *worlds) {
    const Result<Value> deleted = ask_dev(url, "admin.delete", {{"world", world}});
    if (!deleted && deleted.error().code != Code::world_not_found) return deleted.error();
  }
  std::cout << "Deleted " << worlds->size() << (worlds->size() == 1 ? " world" : " worlds")
            << " of " << game << ". The next join makes a new one.\n";
  return {};
}

}  // namespace

Command reset_command() {
  struct Given {
    std::string game;
    std::int64_t port = DevOptions().port;
  };
  const auto given = std::make_shared<Given>();
  return {
      "reset",
      "Delete all of a game's worlds from a running `tenure dev`",
      R"(Worlds keep their state when `init` changes; after this, new ones are made. Profiles and the
game's own leaderboards stay. It works on nothing but `tenure dev`.

Example:
  tenure reset tug)",
      {{"GAME", &given->game, "ID", "The game", true},
       {"--port", &given->port, "N", "The port of `tenure dev` (7401)", false, 1, 65535}},
      [given] {
        return run_reset({"127.0.0.1", static_cast<std::uint16_t>(given->port)}, given->game);
      }};
}

}  // namespace tenure::cli
