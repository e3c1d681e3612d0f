#include "game/state/game_call.hpp"

#include <algorithm>
#include <ranges>

#include "game/state/diff.hpp"
#include "game/text/names.hpp"
#include "game/world.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Other codes tell a client or a gateway something about the server, such as "send it again".
bool game_may_give(Code code) {
  return code == Code::refused || code == Code::bad_request || code == Code::too_large ||
         code == Code::script_error || code == Code::script_limit;
}

void credit_balance(Transaction& transaction, const Award& award) {
  const Value& round = transaction.tree().root()["public"]["round"];
  const std::int64_t balance =
      saturating_sum(stored_balance(round, award.user, award.stat), award.amount);
  if (round["balances"][award.user].is_null()) {
    transaction.force(PatchOp::Kind::add, {"public", "round", "balances", award.user}, Map{});
  }
  transaction.force(PatchOp::Kind::add, {"public", "round", "balances", award.user, award.stat},
                    balance);
}

void move_to_end(auto& from, auto& to) {
  std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

void needs_part(const std::string& part) {
  throw Fault(Code::script_error, "this needs a game that has " + quote(part) +
                                      ", and cannot be used in the hooks of presence or chat");
}

const Match& GameCall::match() {
  if (shown("match").is_null()) needs_part("match");
  if (!match_) match_ = Match::from_value(shown("match"));
  return *match_;
}

Match& GameCall::changed_match() {
  match();
  match_changed_ = true;
  return *match_;
}

std::uint64_t GameCall::next_random() {
  if (!generator_) {
    const Value& clock = tree()["clock"];
    const auto* key = clock["key"].get_if<Binary>();
    if (key == nullptr) new_key_ = Generator::make_key(std::nullopt);
    generator_.emplace(key != nullptr ? key->bytes : new_key_, transaction.policy().draws,
                       clock["random"].as<std::int64_t>());
  }
  return generator_->next();
}

void GameCall::count_emitted(std::size_t bytes) {
  const std::size_t limit = transaction.limits().step_bytes;
  if (emitted.bytes + bytes > limit) {
    throw Fault(Code::script_limit, "one call may emit " + std::to_string(limit) +
                                        " bytes of events, awards and messages (step_bytes)");
  }
  emitted.bytes += bytes;
}

void GameCall::post(Message message) {
  check_storable(message.data, "message", transaction.limits());
  if (emitted.messages.size() >= max_messages) {
    throw Fault(Code::script_limit,
                "one call may send " + std::to_string(max_messages) + " messages");
  }
  count_emitted(message.world.size() + message.name.size() + weight_of(message.data));
  emitted.messages.push_back(std::move(message));
}

// Worlds may share a seed, and after a restore a world makes its draws again.
std::string GameCall::unique_id() {
  const auto* world = tree()["meta"]["id"].get_if<std::string>();
  const std::uint64_t draw = next_random() + static_cast<std::uint64_t>(now);
  return to_hex(chained_hash(draw, world != nullptr ? *world : ""));
}

Result<Value> GameCall::conclude(Result<Value> returned) {
  if (refusal) return *refusal;
  if (!returned) {
    const Error& error = returned.error();
    return Error{game_may_give(error.code) ? error.code : Code::script_error,
                 one_line(error.message), one_line(error.reason)};
  }
  const Limits& limits = transaction.limits();
  check_storable(*returned, "value", limits);
  if (weight_of(*returned) > limits.step_bytes) {
    throw Fault(Code::script_limit, "the returned value is over " +
                                        std::to_string(limits.step_bytes) + " bytes (step_bytes)");
  }
  if (const Status sizes = transaction.check_sizes(); !sizes) return sizes.error();
  if (const Status loads = transaction.check_loads(); !loads) return loads.error();
  if (transaction.policy().is_backlogged && (!emitted.messages.empty() || !wakes.empty())) {
    return Error{Code::overloaded,
                 "this world can send no message and set no wake, because too many have failed; an "
                 "admin must retry or discard them (admin.failures)"};
  }
  keep_effects();
  return returned;
}

void GameCall::keep_play() {
  if (match_changed_) {
    Path path{"public", "match"};
    Patch changes;
    diff_values(shown("match"), match_->to_value(), path, changes);
    for (PatchOp& op : changes) transaction.force(op.kind, std::move(op.path), std::move(op.value));
  }
  if (!result && emitted.awards.empty()) return;
  if (!shown("round").is_null()) {
    for (const Award& award : emitted.awards) credit_balance(transaction, award);
    if (result) {
      transaction.force(PatchOp::Kind::replace, {"public", "round", "phase"},
                        name_of(Round::Phase::finished));
    }
  }
  if (!result) return;
  transaction.force(PatchOp::Kind::add, {"public", "result"}, *result);
  transaction.force(PatchOp::Kind::add, {"meta", "status"}, "closed");
  emitted.events.push_back({"engine.finished", Map{{"result", *std::move(result)}}});
}

void GameCall::keep_wakes() {
  for (const std::size_t place : std::views::reverse(cancelled_wakes)) {
    transaction.force(PatchOp::Kind::remove, {"wakes", place});
  }
  // Resuming puts every wake back by the whole pause, of which these have not seen the start.
  const auto paused_at = shown("match")["paused_at"].number();
  for (auto& [time, name] : wakes) {
    if (paused_at) time = saturating_sum(time, static_cast<Timestamp>(*paused_at) - now);
    const auto& stored = tree()["wakes"].as<Array>();
    const auto due = [](const Value& wake) { return wake["time"].as<std::int64_t>(); };
    const auto place = std::ranges::upper_bound(stored, time, {}, due) - stored.begin();
    transaction.force(PatchOp::Kind::add, {"wakes", static_cast<std::size_t>(place)},
                      Map{{"time", time}, {"name", std::move(name)}});
  }
}

void GameCall::keep_kicks() {
  if (tree()["clock"]["kicks"].is_null())
    transaction.force(PatchOp::Kind::add, {"clock", "kicks"}, Map{});
  for (auto& [user, reason] : kicks) {
    transaction.force(PatchOp::Kind::add, {"clock", "kicks", user}, std::move(reason));
  }
}

void GameCall::keep_effects() {
  keep_play();
  if (generator_) {
    transaction.force(PatchOp::Kind::replace, {"clock", "random"},
                      static_cast<std::int64_t>(generator_->drawn()));
  }
  if (!new_key_.empty()) {
    transaction.force(PatchOp::Kind::add, {"clock", "key"}, Binary{std::move(new_key_)});
  }
  if (!wakes.empty() || !cancelled_wakes.empty()) keep_wakes();
  if (!kicks.empty()) keep_kicks();
  Emitted& all = transaction.emitted();
  move_to_end(emitted.events, all.events);
  move_to_end(emitted.awards, all.awards);
  move_to_end(emitted.messages, all.messages);
  all.bytes += emitted.bytes;
}

}  // namespace tenure::game
