#include "game/world/host.hpp"

#include <algorithm>
#include <atomic>

#include "game/state/diff.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Other codes tell a client or a gateway something about the server, such as "send it again".
bool game_may_give(Code code) {
  return code == Code::refused || code == Code::bad_request || code == Code::too_large ||
         code == Code::script_error || code == Code::script_limit;
}

// The players and chunks outside `scope` that the writes from `mark` on have changed.
std::vector<std::string> strays_of(const Patch& patch, std::size_t mark, const Scope& scope,
                                   const UserId& user) {
  if (!scope.players && !scope.chunk_keys) return {};
  std::set<std::string> parts;
  for (const PatchOp& op : std::span(patch).subspan(mark)) {
    const auto& top = std::get<std::string>(op.path.front());
    if ((top == "players" && scope.players) || (top == "chunks" && scope.chunk_keys)) {
      parts.insert(part_of(op.path));
    }
  }
  const auto allow = [&](const char* top, const std::optional<std::vector<std::string>>& names) {
    if (!names) return;
    for (const std::string& name : *names) parts.erase(part_of({top, name}));
  };
  allow("players", scope.players);
  allow("chunks", scope.chunk_keys);
  parts.erase(part_of({"players", user}));
  return {parts.begin(), parts.end()};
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

std::atomic<void (*)(const ScriptFailure&)> script_observer = nullptr;

void report_failure(Transaction& transaction, std::string_view hook, const Error& error) {
  const auto observer = script_observer.load();
  if (observer == nullptr || !is_script_failure(error)) return;
  const auto* world = transaction.tree().root()["meta"]["id"].get_if<std::string>();
  observer({transaction.tree().game_id(), world != nullptr ? *world : std::string_view(), hook,
            error, transaction.traceback()});
}

}  // namespace

bool is_script_failure(const Error& error) {
  return error.code == Code::script_error || error.code == Code::script_limit ||
         error.code == Code::scope_escape;
}

void Host::observe(void (*observer)(const ScriptFailure&)) {
  script_observer = observer;
}

Result<Value> Host::finish(World& world, Result<Value> result) {
  if (world.refusal_) return *world.refusal_;
  if (!result) {
    const Error& error = result.error();
    return Error{game_may_give(error.code) ? error.code : Code::script_error,
                 one_line(error.message), one_line(error.reason)};
  }
  Transaction& transaction = *world.transaction_;
  const Limits& limits = transaction.limits();
  if (!result->is_null()) {
    Path path;
    path.reserve(4);
    path.emplace_back("value");
    check_storable(*result, path, limits.nesting, limits);
  }
  if (weight_of(*result) > limits.step_bytes) {
    throw Fault(Code::script_limit, "the returned value is over " +
                                        std::to_string(limits.step_bytes) + " bytes (step_bytes)");
  }
  if (const Status sizes = transaction.check_sizes(); !sizes) return sizes.error();
  if (const Status loads = transaction.check_loads(); !loads) return loads.error();
  if (transaction.policy().is_backlogged &&
      (!world.emitted_.messages.empty() || !world.wakes_.empty())) {
    return Error{Code::overloaded,
                 "this world can send no message and set no wake, because too many have failed; an "
                 "admin must retry or discard them (admin.failures)"};
  }
  keep_effects(world);
  return result;
}

void Host::keep_play(World& world) {
  Transaction& transaction = *world.transaction_;
  if (world.match_changed_) {
    Path path{"public", "match"};
    Patch changes;
    diff_values(world.shown("match"), world.match_->to_value(), path, changes);
    for (PatchOp& op : changes) transaction.force(op.kind, std::move(op.path), std::move(op.value));
  }
  if (!world.result_ && world.emitted_.awards.empty()) return;
  if (!world.shown("round").is_null()) {
    for (const Award& award : world.emitted_.awards) credit_balance(transaction, award);
    if (world.result_) {
      transaction.force(PatchOp::Kind::replace, {"public", "round", "phase"},
                        name_of(Round::Phase::finished));
    }
  }
  if (!world.result_) return;
  transaction.force(PatchOp::Kind::add, {"public", "result"}, *world.result_);
  transaction.force(PatchOp::Kind::add, {"meta", "status"}, "closed");
  world.emitted_.events.push_back({"engine.finished", Map{{"result", *std::move(world.result_)}}});
}

void Host::keep_effects(World& world) {
  keep_play(world);
  Transaction& transaction = *world.transaction_;
  if (world.generator_) {
    transaction.force(PatchOp::Kind::replace, {"clock", "random"},
                      static_cast<std::int64_t>(world.generator_->drawn()));
  }
  if (!world.new_key_.empty()) {
    transaction.force(PatchOp::Kind::add, {"clock", "key"}, Binary{std::move(world.new_key_)});
  }
  // Resuming puts every wake back by the whole pause, of which these have not seen the start.
  const auto paused_at =
      world.wakes_.empty() ? std::nullopt : world.shown("match")["paused_at"].number();
  for (auto& [time, name] : world.wakes_) {
    if (paused_at) time = saturating_sum(time, static_cast<Timestamp>(*paused_at) - world.now_);
    const auto& wakes = transaction.tree().root()["wakes"].as<Array>();
    const auto due = [](const Value& wake) { return wake["time"].as<std::int64_t>(); };
    const auto place = std::ranges::upper_bound(wakes, time, {}, due) - wakes.begin();
    transaction.force(PatchOp::Kind::add, {"wakes", static_cast<std::size_t>(place)},
                      Map{{"time", time}, {"name", std::move(name)}});
  }
  Emitted& all = transaction.emitted();
  move_to_end(world.emitted_.events, all.events);
  move_to_end(world.emitted_.awards, all.awards);
  move_to_end(world.emitted_.messages, all.messages);
  all.bytes += world.emitted_.bytes;
}

Result<Value> Host::call(Transaction& transaction, Timestamp now, std::string_view name,
                         const Rules& rules) {
  const std::size_t mark = transaction.mark();
  transaction.begin_call();
  transaction.traceback().clear();
  Result<Value> result;
  try {
    World world(transaction, now);
    result = finish(world, rules(world));
  } catch (const Fault& fault) {
    result = Error{fault.code(), quote(name) + " failed: " + one_line(fault.what())};
  } catch (const std::exception& error) {
    result = Error{Code::script_error, quote(name) + " threw: " + one_line(error.what())};
  } catch (...) {
    result = Error{Code::script_error, quote(name) + " threw something other than an exception"};
  }
  if (result) return result;
  transaction.roll_back(mark);
  if (const Status loads = transaction.check_loads(); !loads) return loads.error();
  report_failure(transaction, name, result.error());
  return result;
}

Status Host::hook(Transaction& transaction, Timestamp now, std::string_view name,
                  const std::function<Status(World&)>& rules) {
  const Result<Value> result = call(transaction, now, name, [&](World& world) -> Result<Value> {
    if (const Status status = rules(world); !status) return status.error();
    return Value();
  });
  if (!result) return result.error();
  return {};
}

Result<Value> Host::within_scope(World& world, const UserId& user,
                                 const std::function<Result<Scope>()>& declare,
                                 const Rules& rules) {
  Transaction& transaction = *world.transaction_;
  const std::size_t mark = transaction.mark();
  const Result<Scope> scope = declare();
  if (world.refusal_) return *world.refusal_;
  if (!scope) return scope.error();
  const Emitted& emitted = world.emitted_;
  if (transaction.mark() != mark || emitted.bytes > 0 || !world.wakes_.empty() ||
      world.match_changed_) {
    throw Fault(Code::script_error, "its scope changed the world; a scope may only read");
  }
  if (scope->chunk_keys) {
    for (const std::string& key : *scope->chunk_keys) transaction.reach_chunk(key);
  }
  Result<Value> result = rules(world);
  if (!result || world.refusal_) return result;
  const std::vector<std::string> strays = strays_of(transaction.patch(), mark, *scope, user);
  if (strays.empty()) return result;
  throw Fault(Code::scope_escape, "it changed what its scope does not list: " + list_names(strays));
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= max_name_bytes && one_line(text) == text;
}

std::string one_line(std::string_view text) {
  constexpr std::size_t longest = 1024;
  constexpr std::string_view dots = "...";
  std::string line(text.substr(0, longest));
  if (text.size() > longest) {
    std::size_t cut = longest - dots.size();
    while (cut > 0 && (static_cast<unsigned char>(line[cut]) & 0xC0U) == 0x80U) --cut;
    line.replace(cut, std::string::npos, dots);
  }
  std::ranges::replace_if(line, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  if (!is_utf8(line)) std::ranges::replace_if(line, [](unsigned char c) { return c > 0x7f; }, '?');
  return line;
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  std::string list = names.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + quote(names[i]);
  }
  if (names.size() > most) list += " and " + std::to_string(names.size() - most) + " more";
  return list;
}

}  // namespace tenure::game
