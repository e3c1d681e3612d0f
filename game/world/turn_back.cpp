#include "game/world/turn_back.hpp"

#include <algorithm>
#include <map>

#include "game/state/diff.hpp"
#include "game/world/excerpt.hpp"
#include "game/world/lifecycle.hpp"
#include "wire/text.hpp"

namespace tenure::game {

namespace {

constexpr std::size_t most_shown_changes = 200;
// Past this, a part is written whole.
constexpr std::size_t most_edits_of_a_part = 1024;

Status check_reversible(const Value& then, const Value& now) {
  const auto differs = [&](const char* part, const char* key) {
    return then["public"][part][key] != now["public"][part][key];
  };
  const char* cause = nullptr;
  if (differs("round", "phase")) cause = "its round has gone to another phase";
  if (differs("match", "phase") || differs("match", "out") || differs("match", "paused_at")) {
    cause = "its match has started, ended, paused or lost a player";
  }
  if (then["public"]["result"] != now["public"]["result"]) cause = "it has finished";
  if (stored_version(then) != stored_version(now)) cause = "it has migrated to another version";
  if (cause == nullptr) return {};
  return Error{Code::bad_request, std::string("the world cannot go back that far, because ") +
                                      cause + " since; choose a later step"};
}

// The entries of one roster that another lacks. An erased user's is empty.
std::vector<UserId> members_beyond(const Value& tree, const Value& other) {
  std::set<std::string_view> known{""};
  for (const Value& user : other["members"].as<Array>()) known.insert(user.as<std::string>());
  std::vector<UserId> beyond;
  for (const Value& user : tree["members"].as<Array>()) {
    if (!known.contains(user.as<std::string>())) beyond.push_back(user.as<std::string>());
  }
  return beyond;
}

class Reversal {
 public:
  Reversal(WorldCore& core, const Game& game, const Past& past, Timestamp now)
      : core_(&core),
        game_(&game),
        past_(&past),
        step_(core, unguarded(core.policy_of(&game)), now) {}

  Result<Outcome> run(Value input, bool only_shows) {
    const std::size_t start = step_.transaction.mark();
    for (const auto& [key, chunk] : past_->chunks) {
      if (const auto loaded = core_->stored.load_chunk(key); !loaded) return loaded.error();
      put({"chunks", key}, chunk);
    }
    if (past_->tree != nullptr) {
      core_->cache.reset();
      if (const Status restored = restore_the_rest(); !restored) return restored.error();
    }
    keep_net_changes(start);
    Map report{

        {"changed", changed_}, {"changes", std::move(shown_)}, {"profiles", std::move(profiles_)}};
    if (const auto& failed = step_.outcome.hook_error)
      report.emplace("hook_error", failed->message);
    core_->cache.reset();
    if (only_shows) return Outcome{.value = std::move(report)};

    step_.outcome.value = std::move(report);
    return step_.commit({}, rewind_step, std::move(input));
  }

 private:
  static Policy unguarded(Policy policy) {
    policy.guards_players = policy.is_backlogged = false;
    return policy;
  }

  const Value& then() const { return *past_->tree; }

  bool is_profile(std::string_view user) const {
    return game_->manifest().saves_players || then()["loans"].find(user) != nullptr ||
           step_.tree()["loans"].find(user) != nullptr;
  }

  Status restore_the_rest() {
    if (Status reversible = check_reversible(then(), step_.tree()); !reversible) return reversible;
    put({"state"}, then()["state"]);
    put({"wakes"}, then()["wakes"]);
    restore_turn();
    std::set<UserId> new_players;
    for (const UserId& user : past_->players) {
      if (is_profile(user)) {
        profiles_.emplace_back(user);
        continue;
      }
      if (Status loaded = core_->stored.load_player(user); !loaded) return loaded;
      const Value& player = then()["players"][user];
      const bool is_new = player.is_null() && core_->is_member(user);
      if (is_new) new_players.insert(user);
      put({"players", user}, is_new ? Value(Map{}) : player);
    }
    for (const UserId& user : members_beyond(then(), step_.tree())) {
      if (Status loaded = core_->stored.load_player(user); !loaded) return loaded;
      leave_again(user);
    }
    for (const UserId& user : members_beyond(step_.tree(), then())) {
      run_again(step_.transaction.mark(), "on_join", [&](World& world) {
        return game_->on_join(world, user, new_players.contains(user));
      });
    }
    return {};
  }

  // Whoever was to move has as long as they had then.
  void restore_turn() {
    if (then()["public"]["match"]["phase"] != "active") return;
    Match match = Match::from_value(then()["public"]["match"]);
    if (match.deadline) *match.deadline += step_.time - then()["clock"]["time"].as<std::int64_t>();
    put({"public", "match"}, match.to_value());
  }

  void leave_again(const UserId& user) {
    const std::size_t mark = step_.transaction.mark();
    const Value& player = then()["players"][user];
    if (is_profile(user)) step_.add({"players", user}, player.is_null() ? Value(Map{}) : player);
    run_again(mark, "on_leave", [&](World& world) { return game_->on_leave(world, user); });
    if (step_.tree()["players"][user].find("session") != nullptr)
      step_.remove({"players", user, "session"});
  }

  bool is_worlds_own(const PatchOp& op) const {
    const PartKind kind = part_kind_at(op.path);
    if (kind == PartKind::player) return !is_profile(key_at(op.path, 1));
    if (kind == PartKind::clock) return key_at(op.path, 1) != "kicks";
    return kind == PartKind::state || kind == PartKind::chunk || kind == PartKind::wakes;
  }

  // Of the writes from `mark` on, it keeps only those to the world's own data.
  void run_again(std::size_t mark, std::string_view name,
                 const std::function<Status(World&)>& hook) {
    Transaction& transaction = step_.transaction;
    // One that has used up its time may do so for each of the others.
    const std::optional<Error>& failed = step_.outcome.hook_error;
    if (!failed || failed->code != Code::script_limit)
      note_failure(step_.hook(name, hook), step_.outcome);
    Patch kept(transaction.patch().begin() + static_cast<std::ptrdiff_t>(mark),
               transaction.patch().end());
    transaction.roll_back(mark);
    transaction.emitted() = {};
    for (PatchOp& op : kept) {
      if (is_worlds_own(op)) transaction.force(op.kind, std::move(op.path), std::move(op.value));
    }
  }

  // The hooks undo some of what was put back, and only the rest is stored and shown.
  void keep_net_changes(std::size_t start) {
    std::map<std::string, std::pair<Path, Value>> parts;
    for (const PatchOp& op : std::span(step_.transaction.patch()).subspan(start)) {
      const PartKind kind = part_kind_at(op.path);
      const bool is_top = kind == PartKind::state || kind == PartKind::wakes;
      const Path part(
          op.path.begin(),
          op.path.begin() + (is_top ? 1 : std::min<std::ptrdiff_t>(2, std::ssize(op.path))));
      const auto [entry, is_new] = parts.try_emplace(to_pointer(part), part, Value());
      if (const Value* result = is_new ? find(step_.tree(), part) : nullptr)
        entry->second.second = *result;
    }
    step_.transaction.roll_back(start);
    for (auto& [pointer, part] : parts)
      put(part.first, part.second, part_kind_at(part.first) != PartKind::clock);
  }

  // A null is absence.
  void put(Path path, const Value& wanted, bool is_shown = false) {
    const Value* current = find(step_.tree(), path);
    Patch edits;
    if (current != nullptr && !wanted.is_null()) {
      diff_values(*current, wanted, path, edits);
    } else if (current != nullptr || !wanted.is_null()) {
      edits.push_back(
          {current != nullptr ? PatchOp::Kind::remove : PatchOp::Kind::add, path, wanted});
    }
    if (is_shown) std::ranges::for_each(edits, [this](const PatchOp& edit) { show(edit); });
    if (edits.size() > most_edits_of_a_part)
      edits = {{PatchOp::Kind::replace, std::move(path), wanted}};
    for (PatchOp& edit : edits)
      step_.transaction.force(edit.kind, std::move(edit.path), std::move(edit.value));
  }

  void show(const PatchOp& edit) {
    if (++changed_ > most_shown_changes) return;
    Map change{{"path", to_pointer(edit.path)}};
    const Value* current = find(step_.tree(), edit.path);
    if (edit.kind != PatchOp::Kind::add && current != nullptr)
      change.emplace("now", excerpt_of(*current));
    if (edit.kind != PatchOp::Kind::remove) change.emplace("then", excerpt_of(edit.value));
    shown_.emplace_back(std::move(change));
  }

  WorldCore* core_;
  const Game* game_;
  const Past* past_;
  PendingStep step_;
  std::size_t changed_ = 0;
  Array shown_;
  Array profiles_;
};

}  // namespace

Result<Outcome> turn_back(WorldCore& core, const Game& game, const Past& past, Value input,
                          Timestamp now, bool only_shows) {
  if (const Status status = core.check_game(game); !status) return status.error();
  return Reversal(core, game, past, now).run(std::move(input), only_shows);
}

}  // namespace tenure::game
