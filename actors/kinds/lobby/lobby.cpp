#include "actors/kinds/lobby/lobby.hpp"

#include <spdlog/spdlog.h>
#include <unordered_map>

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/lobby/live_listing.hpp"
#include "actors/kinds/snapshot_rows.hpp"
#include "actors/kinds/world/flows/flows.hpp"
#include "game/services/lobby/lobby.hpp"
#include "game/world/permissions.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

// Between the batches in which the index follows a change of slots.
constexpr Timestamp catch_up_pause = 5;

// One user's share of the lobby's time: about a fifth.
constexpr std::size_t reads_a_second = 200'000;

class LobbyKind final : public DeclaredKind {
 public:
  explicit LobbyKind(const KindContext& context)
      : DeclaredKind(context),
        games_(&context.node.games),
        game_id_(context.actor().partition),
        game_(games_->find(game_id_)),
        rows_(context.rows),
        lobby_(rows_.store()),
        live_(lobby_.listings()) {
    follow_game();
  }

  Traits traits() const override { return {.left_in_store = ""}; }

  Result<Value> serve(const Operation& operation, const Call& call, Effects& effects) override {
    game_ = games_->find(game_id_);
    if (!game_) return game_.error();
    const std::int64_t slots = lobby_.listings().slots();
    follow_game();
    if (std::exchange(second_, effects.now / 1000) != effects.now / 1000) reads_by_user_.clear();
    std::size_t& reads = reads_by_user_[holder_of(call)];
    if (reads >= reads_a_second && !call.admin) {
      return Error{Code::overloaded, "your searches have read too many listings in this second"};
    }
    if (slots != lobby_.listings().slots() && lobby_.listings().is_behind()) lobby_.catch_up();
    const std::size_t reads_before = rows_.reads();
    Result<Value> answer = DeclaredKind::serve(operation, call, effects);
    reads += rows_.reads() - reads_before;
    rows_.save(effects);
    return answer;
  }

  // Also for a game that this node lacks: its worlds exist, and the game may come back.
  Status update_listing(const Letter& letter, Effects& effects) {
    const game::ListingIndex& listings = lobby_.listings();
    const std::optional<game::Listing> before = listings.find(letter.peer.partition);
    if (const Status taken = lobby_.report(letter.input); !taken) {
      spdlog::warn("the world {} is not listed: {}", quote(letter.peer.partition),
                   taken.error().message);
    }
    live_.publish(before, listings.find(letter.peer.partition), effects);
    rows_.save(effects);
    return {};
  }

  bool is_of_game(std::string_view game) const override { return game == game_id_; }

  void unsubscribed(SubscriberId subscriber) override { live_.remove(subscriber); }
  void wake(Effects& effects) override { live_.search_on(effects); }

  // The base handles no call while an alarm is due, and so none before the index is usable.
  std::optional<Timestamp> alarm() const override {
    const std::optional<Timestamp> expiry = lobby_.next_expiry();
    if (!lobby_.listings().is_behind()) return expiry;
    return std::min(catch_up_at_, expiry.value_or(catch_up_at_));
  }

  void on_alarm(Effects& effects) override {
    if (lobby_.listings().is_behind()) lobby_.catch_up();
    if (lobby_.listings().is_usable()) {
      catch_up_at_ = effects.now + catch_up_pause;
      lobby_.expire(effects.now);
    }
    rows_.save(effects);
  }

  Result<Value> list(const Call& call) { return lobby_.listings().list(call.input); }
  Result<Value> browse(const Call& call) { return lobby_.listings().browse(call.input); }
  Result<Value> subscribe(const Call& call, Effects& effects) {
    return live_.subscribe(call, effects);
  }

  Result<Value> pick(const Call& call, const Effects& effects) {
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
    if (!picked) return picked.error();
    Map result{{"world", picked->world},
               {"create", picked->create},
               {"founder", picked->founder},
               {"only", (*game_)->manifest().singleton}};
    if (picked->options) result.emplace("options", *std::move(picked->options));
    return result;
  }

  Result<Value> release(const Call& call) {
    if (const auto* world = call.input["world"].get_if<std::string>()) {
      lobby_.release(call.user, *world, call.input["unmade"] == Value(true));
    }
    return Map{};
  }

 private:
  void follow_game() {
    if (!game_) return;
    const game::Manifest& manifest = (*game_)->manifest();
    lobby_.set_settings({.slots = manifest.slots,
                         .singleton = manifest.singleton,
                         .creates = manifest.create == game::Create::anyone});
  }

  const game::Catalog* games_;
  std::string game_id_;
  // As of the last call.
  Result<game::GamePtr> game_;
  SnapshotRows rows_;
  game::Lobby lobby_;
  LiveListing live_;
  Timestamp catch_up_at_ = 0;
  Timestamp second_ = 0;
  std::unordered_map<Holder, std::size_t> reads_by_user_;
};

Value new_join_code(LobbyKind& /*lobby*/, const Call& /*call*/) {
  return Map{{"join_code", game::make_join_code(random_bits())}};
}

std::string describe_lobby(const ActorId& actor) {
  return "the lobby of " + quote(actor.partition);
}

ActorId address_lobby(Addressing& request) {
  return lobby_actor(request.id("game"));
}

}  // namespace

const KindSpec* lobby_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<LobbyKind>(
      kinds::lobby, describe_lobby, address_lobby,
      {
          {"world.list", read, anyone, &LobbyKind::list},
          {"lobby.browse", read, user_or_admin, &LobbyKind::browse},
          {"lobby.new_code", read, user_or_admin, new_join_code},
          {"lobby.quick_match", write, user, quick_match_flow},
          {"lobby.subscribe", subscription, user_or_admin, &LobbyKind::subscribe},
          {calls::pick, write, engine, &LobbyKind::pick},
          {calls::release, write, engine, &LobbyKind::release},
      },
      {
          {letters::listing, &LobbyKind::update_listing},
      });
  return &spec;
}

}  // namespace tenure::actors
