// A cluster with a test's own games, and short ways to ask its first node.
#pragma once

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {

using Catch::Contains;

class Scene {
 public:
  // `games` has each game's source by its id.
  explicit Scene(const std::map<std::string, std::string>& games, Settings settings = {},
                 std::size_t nodes = 1)
      : cluster({.nodes = nodes, .settings = std::move(settings)}) {
    for (const auto& [id, source] : games) cluster.folder().write("games/" + id + ".lua", source);
    cluster.start();
  }

  Result<Value> as(const UserId& user, std::string_view op, const Map& request) const {
    return cluster.call("a", user, op, request);
  }
  Result<Value> admin(std::string_view op, const Map& request = {}) const {
    return cluster.admin("a", op, request);
  }
  void create(const std::string& game, const std::string& world) const {
    must(admin("admin.create", {{"game", game}, {"world", world}}));
  }
  Result<Value> join(const UserId& user, const std::string& game, const std::string& world) const {
    return as(user, "world.join", {{"game", game}, {"world", world}});
  }
  // By an admin, as nobody.
  Result<Value> run(const std::string& world, const std::string& name, Value input = Map{}) const {
    return admin("admin.command",
                 {{"world", world}, {"command", name}, {"input", std::move(input)}});
  }
  Value inspect(const std::string& world) const {
    return must(admin("admin.inspect", {{"world", world}}));
  }
  Result<Value> deploy(const std::string& source, bool force = false) const {
    return admin("admin.deploy", {{"files", Map{{"game.lua", source}}}, {"force", force}});
  }

  // Of all pages.
  Array failures(Map request = {}) const {
    Array all;
    do {
      const Value page = must(admin("admin.failures", request));
      std::ranges::copy(page["failures"].as<Array>(), std::back_inserter(all));
      request["cursor"] = page["next"];
    } while (!request["cursor"].is_null());
    return all;
  }
  Array await_failures(std::size_t count) const {
    Array all;
    wait_until("the failures are listed", [&] { return (all = failures()).size() == count; });
    return all;
  }

  Cluster cluster;
};

// `source` with its one `from` replaced.
inline std::string edited(std::string source, std::string_view from, std::string_view to) {
  return source.replace(source.find(from), from.size(), to);
}

}  // namespace tenure::testing
