#include "tests/fuzz/targets/memory_node.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/all.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace tenure::fuzz {

const config::Config& fuzz_config() {
  static const config::Config settings{.cluster = {.name = "fuzz", .shards = 1},
                                       .auth = {.mode = config::Auth::Mode::anonymous,
                                                .hmac_secret = "fuzz-secret-0123456789-0123456789"},
                                       .scripts = {.time_limit = Millis(10000)},
                                       .nodes = {{.name = "a", .gateway = {"127.0.0.1", 7401}}}};
  return settings;
}

MemoryNode::MemoryNode(const config::Config& config)
    : node_{config, actors::all_kinds(), examples(), std::bind_front(&MemoryNode::roster_of, this),
            [](const actors::ActorId& /*nudged*/) {}} {}

std::shared_ptr<actors::Roster> MemoryNode::roster_of(const actors::Activation& activation) {
  const std::string& world = activation.actor.partition;
  std::shared_ptr<actors::Roster>& roster = rosters_[world];
  if (!roster)
    roster =
        std::make_shared<actors::Roster>(world, [] { return actors::ChatCommons::Channels(); });
  return roster;
}

std::unique_ptr<actors::Kind> MemoryNode::make(Actor& actor) {
  namespace kinds = actors::kinds;
  const actors::ActorKind kind = actor.activation.actor.kind;
  if (kind == kinds::code || kind == kinds::search || kind == kinds::failures ||
      kind == kinds::webhook)
    return nullptr;
  const bool reads_back = kind == kinds::lobby || kind == kinds::leaderboard;
  auto made = node_.make(actor.activation,
                         reads_back ? actor.tables : static_cast<actors::OwnRows&>(*this));
  return made ? *std::move(made) : nullptr;
}

MemoryNode::Actor& MemoryNode::actor(const actors::ActorId& id, const actors::RowWrites& stored) {
  const auto [entry, is_new] = actors_.try_emplace(id.key());
  Actor& found = entry->second;
  if (!is_new) return found;
  found.tables.commit(stored);
  found.activation = {id, {}, Epoch{1}, [] {}};
  found.kind = make(found);
  if (found.kind) found.next = found.kind->traits().first_seq;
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
    actors::Effects caused(actors::Occasion{now_, receiver.next});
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
    actors::Effects rung(actors::Occasion{now_, called.next});
    called.kind->on_alarm(rung);
    apply(call.actor, std::move(rung), most_hops);
  }
  actors::Effects effects(actors::Occasion{now_, called.next});
  if (call.subscription != 0) effects.subscriber = subscriber_ = subscriber_.next();
  Result<Value> answer = called.kind->handle(call, effects);
  if (answer || effects.despite_error) apply(call.actor, std::move(effects), most_hops);
  return answer;
}

}  // namespace tenure::fuzz
