// WorldModel: the rules of one world, with no I/O and no clock. One thread uses it at a time.
//
// Each change gives a Step to store. Recovery is `restore` for each stored part, then `fold` for
// each later step, and runs no game code. Any error leaves the model exactly as it was.
#pragma once

#include "game/create_options.hpp"
#include "game/game.hpp"
#include "game/tree.hpp"

namespace tenure::game {

// An entry of a world's log.
struct Step {
  Timestamp time = 0;
  // Empty for "engine.create".
  UserId user;
  // A game's command, or "engine.create", "engine.join", "engine.leave" or "engine.ping".
  std::string command;
  Value input;
  // Against the tree of game/tree.hpp, so it holds what no client may see. May be empty.
  Patch patch;

  bool operator==(const Step&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.time, self.user, self.command, self.input, self.patch);
  }
};

struct Outcome {
  // Absent only when a non-member leaves.
  std::optional<Step> step;
  // create: {world}. join: {world, is_new}. leave: {}. command: what the game returned.
  Value value;
  // Why `on_leave` failed, for the log. The user has left all the same.
  std::optional<Error> hook_error;
};

// A piece of a snapshot. It replaces the stored piece of the same name.
struct Part {
  std::string name;
  // MessagePack. Absent if the part was removed.
  std::optional<std::string> bytes;
};

class WorldModel {
 public:
  // A world that does not exist yet.
  explicit WorldModel(const Limits& limits = {}) : limits_(limits) {}

  // `world_exists`, or what `init` gives.
  Result<Outcome> create(const Game& game, CreateOptions options, Timestamp now,
                         std::uint64_t seed);
  // `world_not_found` (a closed world too), `wrong_game`, `world_full`, `world_private`, or what
  // `on_join` gives. An empty `join_code` is none.
  Result<Outcome> join(const Game& game, const UserId& user, std::string_view join_code,
                       Timestamp now);
  // `world_not_found` or `wrong_game`.
  Result<Outcome> leave(const Game& game, const UserId& user, Timestamp now);
  // `world_not_found`, `wrong_game`, `not_member`, `unknown_command`, or what the command gives.
  Result<Outcome> command(const Game& game, const UserId& user, std::string_view name, Value input,
                          Timestamp now);

  bool exists() const;
  // Empty if the world does not exist.
  std::string_view game_id() const;
  bool is_member(std::string_view user) const { return tree_.is_member(user); }
  // {members, state, player}; or `world_not_found`, `not_member`.
  Result<Value> view(std::string_view user) const;
  // {world, game, status, visibility, mode, label, tags, member_count, slots, created_at,
  // updated_at}, never the join code; or `world_not_found`. Membership is the caller's to check.
  Result<Value> meta() const;
  // All that is durable, secrets included.
  const Value& tree() const { return tree_.root(); }

  // The parts that steps, made or folded, have changed since the last call.
  std::vector<Part> take_changed_parts();
  // About the size of those parts, in constant time.
  std::size_t changed_bytes() const { return changed_bytes_; }

  // Parts may come in any order, before the first fold. Both give `corrupt` on bad data.
  Status restore(std::string_view name, std::string_view bytes);
  Status fold(const Step& step);

 private:
  Status check_game(const Game& game) const;
  Status check_entry(const Game& game, const UserId& user, std::string_view join_code) const;
  Error not_member(std::string_view user) const;
  Timestamp step_time(Timestamp now) const;
  Patch commit(Transaction& transaction, Timestamp time);

  Limits limits_;
  Tree tree_;
  // Each changed part, with the size that `changed_bytes_` counts for it.
  std::map<std::string, std::size_t, std::less<>> changed_;
  std::size_t changed_bytes_ = 0;
};

}  // namespace tenure::game
