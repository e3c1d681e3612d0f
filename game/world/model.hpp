// WorldModel: the rules of one world, with no I/O and no clock. One thread uses it at a time.
//
// Each change gives a Step to store. Recovery is `restore` for each stored part but the chunks,
// then `fold` for each later step, and runs no game code. Any error leaves the model as it was.
#pragma once

#include "game/game.hpp"
#include "game/realtime/live.hpp"
#include "game/state/boxed.hpp"
#include "game/state/step.hpp"
#include "game/state/tree.hpp"
#include "game/world/create_options.hpp"

namespace tenure::game {

// The `reason` of the `unavailable` that a world gives while it waits for a loan.
inline constexpr std::string_view loan_awaited = "not_yet";
// The step that moves a world to other code, and the `reason`s of its two errors.
inline constexpr std::string_view migrate_step = "engine.migrate";
inline constexpr std::string_view migration_failed = "migration_failed";
inline constexpr std::string_view code_too_old = "code_too_old";
inline constexpr std::string_view forget_step = "engine.forget";
// A world holds this many loans of users who have not joined, or one a slot if that is more.
inline constexpr std::size_t min_parked_loans = 256;
// One `on_alarm` runs at most this many wakes.
inline constexpr std::size_t max_wakes_per_step = 256;

// A piece of a snapshot. It replaces the stored piece of the same name.
struct Part {
  // For a chunk, its key.
  std::string name;
  // MessagePack. Absent if the part was removed.
  std::optional<std::string> bytes;
  // Keep it for the ChunkLoader, and never pass it to `restore`.
  bool is_chunk = false;
};

// What a caller has besides a user id.
struct Authority {
  // May run any command, and with an empty user.
  bool admin = false;
  // Replaces the command's own. `forbidden` unless `admin`.
  std::optional<Scope> scope;
};

class WorldModel {
 public:
  // A world that does not exist yet. `load_chunk` gives a chunk's bytes as `take_changed_parts`
  // last gave them. With no loader, there are no stored chunks and none is ever evicted. With a
  // loader of players, their parts are not for `restore` either.
  explicit WorldModel(const Limits& limits = {}, ChunkLoader load_chunk = {},
                      PlayerLoader load_players = {});

  // `world_exists`, or what `init` gives. With no seed, nobody can foresee its random numbers.
  Result<Outcome> create(const Game& game, CreateOptions options, Timestamp now,
                         std::optional<std::uint64_t> seed = {});
  // `world_not_found` (a closed world too), `wrong_game`, `world_full`, `world_private`,
  // `unavailable` with the reason `loan_awaited`, what `on_join` gives, or `scope_escape`. If a
  // loan was waiting for the user, the error comes as `Outcome::refusal` instead, with a step. An
  // empty `join_code` is none.
  Result<Outcome> join(const Game& game, const UserId& user, std::string_view join_code,
                       Timestamp now);
  // What `join` checks before it runs any rules, in a world of that game.
  Status check_entry(const Game& game, const UserId& user, std::string_view join_code,
                     Timestamp now) const;
  // The member's last connection has dropped: holds the seat, or with no window makes them leave.
  // No step if they are away already, or the game has no sessions.
  Outcome disconnect(const Game& game, const UserId& user, Timestamp now);
  // No step unless they are away.
  Outcome reconnect(const Game& game, const UserId& user, Timestamp now);
  // `world_not_found` or `wrong_game`. No step for a non-member.
  Result<Outcome> leave(const Game& game, const UserId& user, Timestamp now);
  // `world_not_found`, `wrong_game`, `not_member`, `unknown_command`, `forbidden`, `bad_request`,
  // what the command gives, or `scope_escape`.
  Result<Outcome> command(const Game& game, const UserId& user, std::string_view name, Value input,
                          Timestamp now, const Authority& authority = {});
  // `world_not_found`. No step if it is closed already. Members stay until they leave.
  Result<Outcome> close(Timestamp now);

  // From `message.world`. After an error it must go back there.
  Result<Outcome> message(const Game& game, const std::string& sender_game, Message message,
                          Timestamp now);
  // A message to `message.world` has come back. If the rules do not take it, it is a failure.
  // `game` is null if there is none to ask.
  Outcome undelivered(const Game* game, Message message, const Error& cause, Timestamp now);
  // Runs a wake or `on_leave` again. After an error it is still to do.
  Result<Outcome> retry(const Game& game, const Failure& failure, Timestamp now);
  // Removes what the engine and the rules have of a user who has left. No step if that is nothing,
  // unless `even_so`. `game` is null if there is none to ask.
  Result<Outcome> forget(const Game* game, const UserId& user, bool even_so, Timestamp now);
  // While this is set, a call that sends a message or sets a wake is `overloaded`.
  void set_backlogged(bool is_backlogged) { is_backlogged_ = is_backlogged; }

  // No tick is due after that time.
  void end_ticks_at(Timestamp time) { ticks_end_ = time; }
  // The time between these two does not count for ticks.
  void resume_ticks(const Game& game, Timestamp ended_at, Timestamp now);

  // Keeps inputs for the ticks to take, in memory. There is never a step. `world_not_found`,
  // `wrong_game`, `not_member`, or `bad_request` if the game takes none.
  Result<Outcome> add_inputs(const Game& game, const UserId& user, std::vector<InputFrame> frames);
  // Those that are waiting. They count as consumed.
  void drop_inputs(std::string_view user);

  // Runs rules for what they return, at the time of the last step, and undoes all that they do.
  Result<Value> ask(const Game& game, std::string_view name,
                    const std::function<Result<Value>(World&)>& rules);

  // Records that the world runs this code from now on, and runs its `migrate` if its version is
  // higher. `script_error` if that fails, and `unavailable` if the version is lower.
  Result<Outcome> migrate(const Game& game, const CodeStamp& stamp, Timestamp now);
  // As `create` or the last `migrate` recorded them.
  std::int64_t version() const;
  CodeStamp code() const;

  // Keeps a loan for its user's join. It is returned at once if the world does not exist, is closed
  // or is not of `game`, or if `game` is null or does not save players. Past the bound on waiting
  // loans, the oldest is returned.
  Outcome accept_loan(const Game* game, Loan loan, Timestamp now);
  // Returns the loan, making its user leave. Does nothing unless that loan is here. `game` is null
  // if the world's game is no longer served: then no hook runs.
  Outcome recall(const Game* game, const UserId& user, std::uint64_t number, Timestamp now);
  // {data?} as it would be returned now; or `unavailable` with the reason `loan_awaited`.
  Result<Value> read_loan(std::string_view user) const;

  // These two change nothing. The first gives what `read_loan` would once the user had left, and
  // the second why a join with that profile would fail.
  Result<Value> preview_leave(const Game& game, const UserId& user, Timestamp now);
  Status preview_join(const Game& game, const UserId& user, const Value& profile, Timestamp now);

  // When the next wake, deadline or tick is due.
  std::optional<Timestamp> alarm(const Game& game) const;
  // Runs the wakes and the deadline that are due, in order, and then the ticks, all as one step.
  // Afterwards `alarm` is later than `now`.
  Outcome on_alarm(const Game& game, Timestamp now);

  bool exists() const { return tree_.has_meta(); }
  // Empty if the world does not exist.
  std::string_view game_id() const { return tree_.game_id(); }
  // Of the last step.
  Timestamp time() const { return tree_.time(); }
  bool is_member(std::string_view user) const { return tree_.is_member(user); }
  // `world_private` unless the world is public or this is its code.
  Status check_join_code(std::string_view join_code) const;
  // {members, state, player} and what the engine shows; or `world_not_found`, `not_member`. It
  // hides nothing of the state: game/views/projection.hpp gives what a client may have.
  Result<Value> view(std::string_view user) const;
  // {world, game, status, visibility, mode, label, tags, member_count, slots, created_at,
  // updated_at, locked?}, never the join code; or `world_not_found`. Membership is the caller's to
  // check.
  Result<Value> meta() const;
  // A map by key of those that exist. `world_not_found`, `not_member`, `bad_request` for a bad key,
  // `too_large` past `max_chunks_per_read` different keys or `state_bytes` in all, or the loader's
  // error.
  Result<Value> chunks(std::string_view user, const std::vector<std::string>& keys);
  // The same for an admin.
  Result<Value> chunks(const std::vector<std::string>& keys);
  // Null if the world has no map of that user.
  Result<Value> player(std::string_view user);
  // All that is durable, secrets included, but of chunks and former players only those in memory.
  const Value& tree() const { return tree_.root(); }

  // As `Tree::rest`, between calls.
  void rest();

  // The parts that steps, made or folded, have changed since the last call.
  std::vector<Part> take_changed_parts();
  // About the size of those parts, in constant time.
  std::size_t changed_bytes() const { return changed_bytes_; }
  // Changed chunks and former players cannot be evicted, and are past their budget: take a
  // snapshot.
  bool needs_snapshot() const {
    return tree_.changed_chunk_bytes() + tree_.changed_player_bytes() > limits_.chunk_cache_bytes;
  }

  // Parts may come in any order, before the first fold. Both give `corrupt` on bad data.
  Status restore(std::string_view name, std::string_view bytes);
  Status fold(const Step& step);
  // After the last of those.
  Status load_members();

 private:
  Status check_game(const Game& game) const;
  static Error no_world();
  Error not_member(std::string_view user) const;
  Timestamp step_time(Timestamp now) const { return std::max(now, time()); }

  Policy policy_of(const Game& game);
  static void set_meta(Transaction& transaction, const char* key, Value value);

  void record_code(Transaction& transaction, const Game& game, const CodeStamp& stamp);
  Result<Outcome> admit(const Game& game, const UserId& user, Timestamp now);
  Result<Outcome> seat(const Game& game, Transaction& transaction, const UserId& user,
                       Timestamp time);
  Outcome dismiss(const Game* game, const UserId& user, Timestamp now);
  Policy leaving_policy(const Game* game, const UserId& user);
  Outcome unseat(const Game* game, Transaction& transaction, const UserId& user, Timestamp time);
  Outcome return_unused(const UserId& user, Timestamp now);

  bool is_paused(const Game& game) const;
  std::optional<Timestamp> wake_due(const Game& game) const;
  std::optional<Timestamp> deadline(const Game& game) const;
  Array run_wakes(const Game& game, Transaction& transaction, Timestamp time, Outcome& outcome);

  bool is_ticking(const Game& game) const;
  std::optional<Timestamp> tick_anchor() const;
  Pace pace(const Timestep& timestep) const;
  std::optional<Timestamp> tick_due(const Game& game) const;
  Timestamp next_tick(const Game& game) const;
  void run_ticks(const Game& game, Transaction& transaction, Timestamp time, Outcome& outcome);
  void run_fixed_ticks(const Game& game, Transaction& transaction, Timestamp time,
                       Outcome& outcome);
  void store_ticks(Transaction& transaction);

  // Makes `step`, which has no patch yet, the outcome's.
  Outcome conclude(Transaction& transaction, Step step, Outcome outcome = {});
  Patch commit(Transaction& transaction, const Step& step);
  void unpack_changed();

  Limits limits_;
  Tree tree_;
  // Each changed part, with the size that `changed_bytes_` counts for it.
  TextMap<std::size_t> changed_;
  // Holds them in its place from `rest` until they are next needed.
  std::string packed_changed_;
  std::size_t changed_bytes_ = 0;
  // The time of a tick that made no step. The next step stores it.
  std::optional<Timestamp> unstored_tick_;
  Timestamp ticks_end_ = std::numeric_limits<Timestamp>::max();
  bool is_backlogged_ = false;
  // The `now` of the last `on_alarm`.
  std::optional<Timestamp> rang_at_;
  // Absent until a game with a fixed timestep is called.
  Boxed<Live> live_;
};

}  // namespace tenure::game
