#include "tests/fuzz/targets/memory_node.hpp"

#include "actors/kinds/chat/channel.hpp"
#include "actors/kinds/feed/feed.hpp"
#include "actors/kinds/leaderboard/leaderboard.hpp"
#include "actors/kinds/lobby/lobby.hpp"
#include "actors/kinds/presence/lane.hpp"
#include "actors/kinds/profile/profile.hpp"
#include "actors/kinds/queue/queue.hpp"
#include "actors/kinds/sessions/index.hpp"
#include "actors/kinds/world/world.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace tenure::fuzz {

using actors::ActorKind;

const config::Config& fuzz_config() {
  static const config::Config settings{.cluster = {.name = "fuzz", .shards = 1},
                                       .auth = {.mode = config::Auth::Mode::anonymous,
                                                .hmac_secret = "fuzz-secret-0123456789-0123456789"},
                                       .scripts = {.time_limit = Millis(10000)},
                                       .nodes = {{.name = "a", .gateway = {"127.0.0.1", 7401}}}};
  return settings;
}

std::unique_ptr<actors::Kind> MemoryNode::make(const actors::ActorId& id, actors::OwnRows& tables) {
  std::shared_ptr<actors::Roster>& roster = rosters_[id.partition];
  if (!roster)
    roster = std::make_shared<actors::Roster>(id.partition,
                                              [] { return actors::ChatCommons::Channels(); });
  const actors::BesideWorld beside{config_, &examples(), actors::game_limits(*config_), roster,
                                   [] {}};
  const actors::Activation activation{id, {}, Epoch{1}, [] {}};
  switch (id.kind) {
    case ActorKind::world:
      return *actors::make_world(*config_, examples(), id.partition, roster, *this);
    case ActorKind::presence:
      return actors::make_lane(beside, activation);
    case ActorKind::chat:
      return actors::make_channel(beside, activation, *this);
    case ActorKind::feed:
      return actors::make_feed(beside, activation, *this);
    case ActorKind::lobby:
      return actors::make_lobby(examples(), id, tables);
    case ActorKind::profile:
      return actors::make_profile(examples(), {}, id);
    case ActorKind::leaderboard:
      return actors::make_leaderboard(config_->limits, examples(), id, tables);
    case ActorKind::queue:
      return actors::make_queue(examples(), id);
    case ActorKind::sessions:
      return actors::make_session_index(id);
    default:
      return nullptr;
  }
}

MemoryNode::Actor& MemoryNode::actor(const actors::ActorId& id, const actors::RowWrites& stored) {
  const auto [entry, is_new] = actors_.try_emplace(id.key());
  Actor& found = entry->second;
  if (is_new) found.tables.commit(stored);
  if (is_new) found.kind = make(id, found.tables);
  if (is_new && found.kind) found.next = found.kind->traits().first_seq;
  return found;
}

void MemoryNode::apply(const actors::ActorId& id, actors::Effects effects, int hops) {
  Actor& sender = actor(id);
  if (effects.event) {
    sender.events.push_back(*std::move(effects.event));
    sender.next = sender.next.next();
  }
  sender.tables.commit(effects.rows);
  sender.rows.append(std::move(effects.rows));
  if (effects.on_logged) effects.on_logged();
  for (const actors::Letter& letter : effects.letters) {
    Actor& receiver = actor(letter.peer);
    if (!receiver.kind || hops == 0) continue;
    actors::Effects caused{now_, receiver.next};
    if (receiver.kind->receive({id, letter.op, letter.input}, caused))
      apply(letter.peer, std::move(caused), hops - 1);
  }
}

Result<Value> MemoryNode::call(const actors::Call& call) {
  constexpr int most_hops = 8;
  Actor& called = actor(call.actor);
  // The durable base serves these itself.
  if (!called.kind || call.op.starts_with("engine.")) return actors::unknown_op(call.op);
  now_ += 1000;
  if (const auto due = called.kind->alarm(); due && *due <= now_) {
    actors::Effects rung{now_, called.next};
    called.kind->on_alarm(rung);
    apply(call.actor, std::move(rung), most_hops);
  }
  actors::Effects effects{now_, called.next};
  if (call.subscription != 0) effects.subscriber = subscriber_ = subscriber_.next();
  Result<Value> answer = called.kind->handle(call, effects);
  if (answer || effects.despite_error) apply(call.actor, std::move(effects), most_hops);
  return answer;
}

}  // namespace tenure::fuzz
