#include "actors/kinds/queue/queue.hpp"

#include "actors/durable/user_subscribers.hpp"
#include "actors/kinds/queue/addresses.hpp"
#include "game/services/queue/queues.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

// Where the ticket stands: its seat, or else its group.
Notice ticket_notice(std::vector<SubscriberId> to, const Value& ticket) {
  const char* event = ticket["seat"].is_null() ? "group" : "seat";
  return {std::move(to), event, ticket[event].as<Map>()};
}

class QueueKind final : public Kind {
 public:
  QueueKind(const game::Catalog& games, std::string game_id)
      : games_(&games), game_id_(std::move(game_id)) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    return queues_.restore(bytes);
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    const Result<game::GamePtr> game = latest_game();
    if (!game) return game.error();
    if (call.op == "queue.get") return queues_.read(call.user, effects.now);
    if (call.op == "queue.subscribe") return subscribe(call, effects);
    if (call.op == "queue.leave") {
      queues_.leave(call.user);
      record(effects);
      return Map{};
    }
    if (call.op != "queue.join") return unknown_op(call.op);
    // The gateway has put `stats` there, over whatever the client gave.
    const Status joined =
        queues_.join((*game)->connections(),
                     {call.user, call.admin, call.input, call.input["stats"]}, effects.now);
    if (!joined) return joined.error();
    record(effects);
    return queues_.show(call.user);
  }

  Status receive(const Letter& letter, Effects& effects) override {
    const std::string& world = letter.peer.partition;
    if (letter.op == letters::seated) {
      queues_.seated(letter.input["user"].as<std::string>(), world);
    } else if (letter.op == letters::launched) {
      std::vector<UserId> users;
      for (const Value& user : letter.input["users"].as<Array>()) {
        users.push_back(user.as<std::string>());
      }
      std::optional<Code> failure;
      if (const auto* name = letter.input["error"].get_if<std::string>()) {
        failure = code_named(*name).value_or(Code::internal);
      }
      // By this node's clock, which need not agree with the world's.
      queues_.launched(world, users, effects.now + letter.input["hold"].as<std::int64_t>(),
                       failure);
    } else {
      return unknown_op(letter.op);
    }
    record(effects);
    return {};
  }

  bool is_of_game(std::string_view game) const override { return game == game_id_; }

  void unsubscribed(SubscriberId subscriber) override {
    if (const auto user = subscribers_.remove(subscriber)) queues_.set_subscribed(*user, false);
  }

  std::optional<Timestamp> alarm() const override { return queues_.next_cycle(); }
  // Who is still there is known only in memory.
  bool stays_active() const override { return queues_.next_cycle().has_value(); }

  void on_alarm(Effects& effects) override {
    const Result<game::GamePtr> game = latest_game();
    if (!game && game.error().reason == comes_soon) return;
    const game::ConnectionRules no_queues;
    queues_.run_cycles(game ? (*game)->connections() : no_queues, effects.now,
                       [] { return "w-" + to_hex(random_bits()); });
    record(effects);
  }

 private:
  // The folder's code may be older than what was deployed, and lack the queues that tickets are in.
  Result<game::GamePtr> latest_game() const {
    if (!games_->awaits_deploys()) return games_->find(game_id_);
    return Error{Code::unavailable,
                 "this node is still getting the code of the game " + quote(game_id_),
                 std::string(comes_soon)};
  }

  Result<Value> subscribe(const Call& call, Effects& effects) {
    const Result<Value> ticket = queues_.read(call.user, effects.now);
    if (!ticket) return ticket.error();
    if (const Status added = subscribers_.add(call, effects); !added) return added.error();
    queues_.set_subscribed(call.user, true);
    effects.notices.push_back(ticket_notice({*effects.subscriber}, *ticket));
    return Map{};
  }

  void record(Effects& effects) {
    game::Queues::Changes changes = queues_.take_changes();
    for (auto& [user, bytes] : changes.rows)
      effects.rows.set(Table::snapshot, user, std::move(bytes));
    for (game::Launch& launch : changes.launches) {
      effects.letters.push_back(
          {world_actor(std::move(launch.world)), std::string(letters::launch),
           Map{{"config", std::move(launch.config)}, {"hold", launch.hold.count()}}});
    }
    for (const UserId& user : changes.told) {
      std::vector<SubscriberId> to = subscribers_.of(user);
      if (!to.empty()) effects.notices.push_back(ticket_notice(std::move(to), queues_.show(user)));
    }
    for (const auto& [user, why] : changes.ended) subscribers_.close(user, why, effects);
  }

  const game::Catalog* games_;
  std::string game_id_;
  game::Queues queues_;
  UserSubscribers subscribers_;
};

}  // namespace

std::unique_ptr<Kind> make_queue(const game::Catalog& games, const ActorId& actor) {
  return std::make_unique<QueueKind>(games, actor.partition);
}

}  // namespace tenure::actors
