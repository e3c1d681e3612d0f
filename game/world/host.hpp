// Host: the side of a call into a game that the game does not see.
#pragma once

#include "game/game.hpp"
#include "game/state/transaction.hpp"

namespace tenure::game {

// A call into a game that has thrown, or passed a limit. A refusal is none.
struct ScriptFailure {
  std::string_view game;
  std::string_view world;
  // Or the command.
  std::string_view hook;
  const Error& error;
  // Lines, innermost first. Empty for a compiled game.
  std::string_view traceback;
};

bool is_script_failure(const Error& error);

class Host {
 public:
  // For the whole process. It is called on the thread of the call that failed.
  static void observe(void (*observer)(const ScriptFailure&));

  using Rules = std::function<Result<Value>(World&)>;

  // Runs `rules` and checks what they wrote and returned. On an error, which an exception becomes,
  // their writes are undone. `name` is the command or hook, for messages.
  static Result<Value> call(Transaction& transaction, Timestamp now, std::string_view name,
                            const Rules& rules);
  // The same for a hook, which returns nothing.
  static Status hook(Transaction& transaction, Timestamp now, std::string_view name,
                     const std::function<Status(World&)>& rules);
  // Inside a call: loads the chunks of the scope that `declare` gives, runs `rules`, and throws
  // `scope_escape` if they changed a player or a chunk outside it. `user`'s own player is inside.
  static Result<Value> within_scope(World& world, const UserId& user,
                                    const std::function<Result<Scope>()>& declare,
                                    const Rules& rules);

  // For a script host, which reads the tree and writes operations directly.
  static Transaction& transaction(World& world) { return *world.transaction_; }
  static const std::optional<Error>& refusal(const World& world) { return world.refusal_; }
  static Match& match(World& world) { return world.changed_match(); }
  static void set_creator(World& world, const UserId& user) { world.creator_ = user; }
  static void set_sender_game(World& world, const std::string& id) { world.sender_game_ = id; }

 private:
  static Result<Value> finish(World& world, Result<Value> result);
  static void keep_effects(World& world);
  static void keep_play(World& world);
};

// A game's own words, made fit for a message or a log: UTF-8, no control characters, at most 1 KiB.
std::string one_line(std::string_view text);
// Whether `text` is one line of 1 to `max_name_bytes` bytes.
bool is_name(std::string_view text);
// The first few names, quoted, for an error that says what there is.
std::string list_names(const std::vector<std::string>& names);

}  // namespace tenure::game
