#include "actors/lobby/lobby.hpp"

#include <spdlog/spdlog.h>

#include "actors/addresses.hpp"
#include "actors/lobby/live_listing.hpp"
#include "game/matchmaking.hpp"
#include "game/permissions.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

game::LobbySettings lobby_settings(const Result<game::GamePtr>& game) {
  if (!game) return {};
  const game::Manifest& manifest = (*game)->manifest();
  return {.slots = manifest.slots,
          .singleton = manifest.singleton,
          .creates = manifest.create == game::Create::anyone};
}

class LobbyKind final : public Kind {
 public:
  LobbyKind(const game::Catalog& games, std::string game_id)
      : games_(&games),
        game_id_(std::move(game_id)),
        game_(games.find(game_id_)),
        lobby_(lobby_settings(game_)) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view part, std::string_view bytes) override {
    return lobby_.restore(part, bytes);
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    game_ = games_->find(game_id_);
    if (!game_) return game_.error();
    lobby_.set_settings(lobby_settings(game_));
    if (call.op == "world.list") return lobby_.listings().list(call.input);
    if (call.op == "lobby.browse") return lobby_.listings().browse(call.input);
    if (call.op == "lobby.subscribe") return live_.subscribe(lobby_.listings(), call, effects);
    if (call.op == "lobby.new_code") return Map{{"join_code", game::make_join_code(random_bits())}};
    if (call.op == calls::pick) return pick(call, effects);
    if (call.op == calls::release) return release(call, effects);
    return unknown_op(call.op);
  }

  // Also for a game that this node lacks: its worlds exist, and the game may come back.
  Status receive(const Letter& letter, Effects& effects) override {
    if (letter.op != letters::listing) return unknown_op(letter.op);
    const game::ListingIndex& listings = lobby_.listings();
    const game::Listing* known = listings.find(letter.peer.partition);
    const auto before = known != nullptr ? std::optional(*known) : std::nullopt;
    if (const Status taken = lobby_.report(letter.input); !taken) {
      spdlog::warn("the world {} is not listed: {}", quote(letter.peer.partition),
                   taken.error().message);
    }
    live_.publish(before ? &*before : nullptr, listings.find(letter.peer.partition),
                  listings.slots(), effects);
    save(effects);
    return {};
  }

  void unsubscribed(SubscriberId subscriber) override { live_.remove(subscriber); }

  std::optional<Timestamp> alarm() const override { return lobby_.next_expiry(); }

  void on_alarm(Effects& effects) override {
    lobby_.expire(effects.now);
    save(effects);
  }

 private:
  Result<Value> pick(const Call& call, Effects& effects) {
    const Value& how = call.input["how"];
    game::PickRequest request{.user = call.user,
                              .quick = how == "quick",
                              .fields = call.input,
                              .new_world = "w-" + to_hex(random_bits())};
    if (how == "name") return Map{{"world", request.new_world}, {"create", true}};
    // Checked now, or others would be sent to a world that cannot be made.
    if (Value config = call.input["config"]; config.kind() == Value::Kind::map && !call.admin) {
      const Status declared = game::check_player_config(**game_, config);
      if (!declared) return declared.error();
    }
    if (const auto* refused = call.input["refused"].get_if<Array>()) {
      for (const Value& world : *refused) {
        if (const auto* id = world.get_if<std::string>()) request.refused.insert(*id);
      }
    }
    Result<game::Pick> picked = lobby_.pick(request, effects.now);
    save(effects);
    // The seats in worlds that refused are given up, even if there is no other.
    effects.despite_error = true;
    if (!picked) return picked.error();
    Map result{{"world", picked->world},
               {"create", picked->create},
               {"founder", picked->founder},
               {"only", (*game_)->manifest().singleton}};
    if (picked->options) result.emplace("options", *std::move(picked->options));
    return result;
  }

  Result<Value> release(const Call& call, Effects& effects) {
    if (const auto* world = call.input["world"].get_if<std::string>()) {
      lobby_.release(call.user, *world, call.input["unmade"] == Value(true));
    }
    save(effects);
    return Map{};
  }

  void save(Effects& effects) {
    for (auto& [name, bytes] : lobby_.take_rows()) {
      effects.rows.set(Table::snapshot, name, std::move(bytes));
    }
  }

  const game::Catalog* games_;
  std::string game_id_;
  // As of the last call.
  Result<game::GamePtr> game_;
  game::Lobby lobby_;
  LiveListing live_;
};

}  // namespace

std::unique_ptr<Kind> make_lobby(const game::Catalog& games, const ActorId& actor) {
  return std::make_unique<LobbyKind>(games, actor.partition);
}

}  // namespace tenure::actors
