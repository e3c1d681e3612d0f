// World: finishing, rounds, matches and real time.
#include <algorithm>

#include "game/realtime/live.hpp"
#include "game/round.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

[[noreturn]] void needs_part(const std::string& part) {
  throw Fault(Code::script_error, "this needs a game that has " + quote(part) +
                                      ", and cannot be used in the hooks of presence or chat");
}

}  // namespace

const Value& World::shown(std::string_view key) const {
  return transaction_->tree().root()["public"][key];
}

bool World::is_finished() const {
  return result_ || !shown("result").is_null();
}

void World::finish(Value result) {
  if (is_finished()) return;
  if (result.is_null()) result = Map{};
  Path path{"result"};
  check_storable(result, path, transaction_->limits().nesting, transaction_->limits());
  count_emitted(weight_of(result));
  if (!shown("match").is_null()) changed_match().end();
  result_ = std::move(result);
}

void World::send(std::string_view world, std::string_view name, Value data) {
  if (!is_name(world) || !is_name(name)) {
    throw Fault(Code::script_error,
                "a message needs a world's id and a name, each one line of 1 to 256 bytes");
  }
  Path path{"message"};
  check_storable(data, path, transaction_->limits().nesting, transaction_->limits());
  if (emitted_.messages.size() >= max_messages) {
    throw Fault(Code::script_limit,
                "one call may send " + std::to_string(max_messages) + " messages");
  }
  count_emitted(world.size() + name.size() + weight_of(data));
  emitted_.messages.push_back({std::string(world), std::string(name), std::move(data)});
}

Round World::round() const {
  if (shown("round").is_null()) needs_part("round");
  return Round::from_value(shown("round"));
}

std::int64_t World::balance(std::string_view user, std::string_view stat) const {
  if (shown("round").is_null()) needs_part("round");
  std::int64_t total = stored_balance(shown("round"), user, stat);
  for (const Award& award : emitted_.awards) {
    if (award.user == user && award.stat == stat) total = saturating_sum(total, award.amount);
  }
  return total;
}

const Match& World::match() {
  if (shown("match").is_null()) needs_part("match");
  if (!match_) match_ = Match::from_value(shown("match"));
  return *match_;
}

Match& World::changed_match() {
  match();
  match_changed_ = true;
  return *match_;
}

// Null once the match has ended, when turns no longer matter.
Match* World::match_in_play(const std::vector<UserId>& users) {
  const Match::Phase phase = match().phase;
  if (phase == Match::Phase::ended) return nullptr;
  if (phase == Match::Phase::lobby) throw Fault(Code::script_error, "the match has not started");
  for (const UserId& user : users) {
    if (!match_->is_in(user)) throw Fault(Code::script_error, quote(user) + " is not in the match");
  }
  return &changed_match();
}

Millis World::turn_timeout(std::optional<Millis> given) const {
  const PlayRules* play = transaction_->policy().play;
  if (play == nullptr || !play->match) needs_part("match");
  if (given && (*given < Millis{0} || *given > longest_wait)) {
    throw Fault(Code::script_error, "a timeout must be from 0 to " +
                                        std::to_string(longest_wait.count()) + " milliseconds");
  }
  return given.value_or(play->match->timeout);
}

void World::end_turn(std::string_view user) {
  if (Match* playing = match_in_play({})) playing->end_turn(user, now_, turn_timeout({}));
}

void World::start_turn(const UserId& user, std::optional<Millis> timeout) {
  if (Match* playing = match_in_play({user})) {
    playing->start_turn(user, now_, turn_timeout(timeout));
  }
}

void World::await(std::vector<UserId> users, std::optional<Millis> timeout) {
  Match* playing = match_in_play(users);
  if (playing == nullptr) return;
  std::vector<UserId> in_order = playing->seats;
  std::erase_if(in_order, [&](const UserId& user) { return std::ranges::count(users, user) == 0; });
  playing->await(std::move(in_order), now_, turn_timeout(timeout));
}

void World::eliminate(const UserId& user) {
  Match* playing = match_in_play({user});
  if (playing == nullptr) return;
  playing->eliminate(user, now_, turn_timeout({}));
  emit("engine.eliminated", Map{{"user", user}});
}

Live& World::live() const {
  Live* held = transaction_->policy().live;
  if (held == nullptr) needs_part("timestep");
  return *held;
}

std::int64_t World::tick() const {
  return live().pace.value_or(stored_pace(transaction_->tree().root())).ticks;
}

PlayerInputs World::inputs(std::string_view user) {
  const PlayRules* play = transaction_->policy().play;
  if (play == nullptr || !play->inputs) needs_part("inputs");
  return {*this, UserId(user),
          is_member(user) ? &live().buffer_of(transaction_->tree().root(), user) : nullptr};
}

const RewindGroup& World::rewind_group(std::string_view name) const {
  const PlayRules* play = transaction_->policy().play;
  if (play == nullptr || !play->rewind) needs_part("rewind");
  const auto group = play->rewind->groups.find(name);
  if (group != play->rewind->groups.end()) return group->second;
  throw Fault(Code::script_error, quote(name) + " is not one of rewind.groups");
}

Value World::rewind(double time, std::string_view group, std::optional<std::string_view> id) const {
  rewind_group(group);
  const RewindRules& rules = *transaction_->policy().play->rewind;
  const Value& entities = transaction_->tree().root()["state"][group];
  if (id) return live().rewind.at(rules, group, *id, entities[*id], time);
  Map all;
  if (const auto* present = entities.get_if<Map>()) {
    for (const auto& [key, entity] : *present) {
      all.emplace(key, live().rewind.at(rules, group, key, entity, time));
    }
  }
  return all;
}

Value World::rewind_for(std::string_view user, std::string_view group,
                        std::optional<std::string_view> id) const {
  const bool reckons = rewind_group(group).reckon;
  const auto buffer = live().inputs.find(user);
  if (buffer == live().inputs.end()) return rewind(0, group, id);
  const double rendered = buffer->second.render_time();
  if (!reckons) return rewind(rendered, group, id);
  const double midway = rendered > 0 ? (rendered + static_cast<double>(now_)) / 2 : 0;
  return rewind(buffer->second.reckon_time().value_or(midway), group, id);
}

}  // namespace tenure::game
