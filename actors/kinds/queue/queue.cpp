#include "actors/kinds/queue/queue.hpp"

#include "actors/durable/user_subscribers.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/queue/addresses.hpp"
#include "actors/node/flows/flow.hpp"
#include "game/services/queue/queues.hpp"
#include "wire/awaiting.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

// Where the ticket stands: its seat, or else its group.
Notice ticket_notice(std::vector<SubscriberId> to, const Value& ticket) {
  const char* event = ticket["seat"].is_null() ? "group" : "seat";
  return {std::move(to), event, ticket[event].as<Map>()};
}

class QueueKind final : public DeclaredKind {
 public:
  explicit QueueKind(const KindContext& context)
      : DeclaredKind(context), games_(&context.node.games), game_id_(context.actor().partition) {}

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    return queues_.restore(bytes);
  }

  Result<Value> serve(const Operation& operation, const Call& call, Effects& effects) override {
    const Result<game::GamePtr> game = latest_game();
    return game ? DeclaredKind::serve(operation, call, effects) : game.error();
  }

  Result<Value> get(const Call& call, const Effects& effects) {
    return queues_.read(call.user, effects.now);
  }

  Result<Value> join(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = latest_game();
    if (!game) return game.error();
    // The flow has put `stats` there, over whatever the client gave.
    const Status joined =
        queues_.join((*game)->connections(),
                     {call.user, call.admin, call.input, call.input["stats"]}, effects.now);
    if (!joined) return joined.error();
    record(effects);
    return queues_.show(call.user);
  }

  Result<Value> leave(const Call& call, Effects& effects) {
    queues_.leave(call.user);
    record(effects);
    return Map{};
  }

  Result<Value> subscribe(const Call& call, Effects& effects) {
    const Result<Value> ticket = queues_.read(call.user, effects.now);
    if (!ticket) return ticket.error();
    if (const Status added = subscribers_.add(call, effects); !added) return added.error();
    queues_.set_subscribed(call.user, true);
    effects.notices.push_back(ticket_notice({*effects.subscriber}, *ticket));
    return Map{};
  }

  Status seated(const Letter& letter, Effects& effects) {
    queues_.seated(letter.input["user"].as<std::string>(), letter.peer.partition);
    record(effects);
    return {};
  }

  Status launched(const Letter& letter, Effects& effects) {
    std::vector<UserId> users;
    for (const Value& user : letter.input["users"].as<Array>())
      users.push_back(user.as<std::string>());
    std::optional<Code> failure;
    if (const auto* name = letter.input["error"].get_if<std::string>()) {
      failure = code_named(*name).value_or(Code::internal);
    }
    // By this node's clock, which need not agree with the world's.
    queues_.launched(letter.peer.partition, users,
                     effects.now + letter.input["hold"].as<std::int64_t>(), failure);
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
    if (awaiting(game) == Awaiting::code) return;
    const game::ConnectionRules no_queues;
    queues_.run_cycles(game ? (*game)->connections() : no_queues, effects.now,
                       [] { return "w-" + to_hex(random_bits()); });
    record(effects);
  }

 private:
  // The folder's code may be older than what was deployed, and lack the queues that tickets are in.
  Result<game::GamePtr> latest_game() const {
    if (!games_->awaits_deploys()) return games_->find(game_id_);
    return not_yet(Awaiting::code,
                   "this node is still getting the code of the game " + quote(game_id_));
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

// A user joins at the rank that they have earned.
void join_queue_flow(const FlowPtr& flow) {
  const Call& client = flow->call;
  const ActorId profile = profile_actor(client.actor.partition, client.user);
  flow->send(side_call(profile, "leaderboard.stats", client.user, {}), [flow](const Answer& read) {
    if (!read) return flow->done(read);
    // The stats may differ between two tries, which is no reuse of a key.
    Call call = flow->redirected_without_key(flow->call.actor, flow->call.op,
                                             {{"stats", result_in(read)["stats"]}});
    call.weight += read->size();
    flow->send(std::move(call), flow->done);
  });
}

std::string describe_queue(const ActorId& actor) {
  return "the queues of " + quote(actor.partition);
}

ActorId address_queue(Addressing& request) {
  return queue_actor(request.id("game"));
}

}  // namespace

const KindSpec* queue_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<QueueKind>(
      kinds::queue, describe_queue, address_queue,
      {
          {"queue.join", admission, user, &QueueKind::join, {.flow = join_queue_flow}},
          {"queue.leave", write, user, &QueueKind::leave},
          {"queue.get", read, user, &QueueKind::get},
          {"queue.subscribe", subscription, user, &QueueKind::subscribe},
      },
      {
          {letters::seated, &QueueKind::seated},
          {letters::launched, &QueueKind::launched},
      },
      {.may_store_nothing = true});
  return &spec;
}

}  // namespace tenure::actors
