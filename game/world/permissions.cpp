#include "game/world/permissions.hpp"

#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {

Status check_player_creates(const Game& game) {
  const Manifest& manifest = game.manifest();
  if (manifest.singleton) {
    return Error{Code::forbidden, "the game " + quote(manifest.id) +
                                      R"( has one world; send world.join with no "world")"};
  }
  if (manifest.create == Create::anyone) return {};
  return Error{Code::forbidden, "only its server makes worlds of the game " + quote(manifest.id) +
                                    "; use admin.create"};
}

Status check_player_config(const Game& game, Value& config) {
  const InputFields& declared = game.manifest().config;
  for (const auto& [key, value] : config.as<Map>()) {
    if (value.is_null() || declared.contains(key)) continue;
    return Error{Code::bad_request, quote("config." + key) + " is not for players to give; the " +
                                        "game " + quote(game.manifest().id) +
                                        R"( must declare it under "config")"};
  }
  return check_input(declared, config, "config");
}

std::string_view prefix_of_world(std::string_view world) {
  const std::size_t colon = world.find(':');
  return colon == std::string_view::npos ? "" : world.substr(0, colon);
}

Status check_has_profile_delete(const Game& game) {
  if (game.on_profile_delete()) return {};
  return Error{Code::forbidden, "players cannot delete their profiles in the game " +
                                    quote(game.manifest().id) + ", which has no on_profile_delete"};
}

Status check_profile_delete(const Game& game, const Limits& limits, const UserId& user,
                            const Value& data, Timestamp now) {
  if (Status has_hook = check_has_profile_delete(game); !has_hook) return has_hook;
  Tree tree;
  Transaction transaction(tree, limits);
  transaction.force(PatchOp::Kind::replace, {"meta"},
                    Map{{"id", ""}, {"game", game.manifest().id}});
  return Host::hook(transaction, now, "on_profile_delete",
                    [&](World& world) { return game.on_profile_delete()(world, user, data); });
}

}  // namespace tenure::game
