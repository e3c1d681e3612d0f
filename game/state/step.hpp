// What a change to a world gives: the Step for its log, and what else its owner must commit with
// it.
#pragma once

#include "wire/ids.hpp"
#include "wire/patch.hpp"

namespace tenure::game {

// From `World::emit`. The stored form: add fields at the end.
struct Event {
  std::string name;
  Value data;
  // Sorted. Absent means every member.
  std::optional<std::vector<UserId>> to;

  bool is_for(std::string_view user) const;

  bool operator==(const Event&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.data, self.to); }
};

// An entry of a world's log. The stored form: add fields at the end.
struct Step {
  Timestamp time = 0;
  // Empty if the step is no user's.
  UserId user;
  // A game's command, or "engine." and one of create, join, leave, tick, wake, timeout,
  // message, undelivered, retry, pass, concede, pause, resume, close, migrate, lend (a loan has
  // come) and give_back (one has gone back unused).
  std::string command;
  Value input;
  // Against the tree of game/state/tree.hpp, so it holds what no client may see. May be empty.
  Patch patch;
  std::vector<Event> events;
  // Every chunk is gone after this step. The patch does not list them.
  bool drops_chunks = false;

  bool operator==(const Step&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.time, self.user, self.command, self.input, self.patch, self.events,
                    self.drops_chunks);
  }
};

// An increment for a leaderboard, from `World::award`.
struct Award {
  UserId user;
  std::string stat;
  std::int64_t amount = 0;
  // "global", "world" or "profile".
  std::string scope;
  // Empty unless the scope is "world".
  std::string world;

  bool operator==(const Award&) const = default;
};

// For another world, from `World::send`.
struct Message {
  std::string world;
  std::string name;
  Value data;

  bool operator==(const Message&) const = default;
};

// Work that a step promised and that could not be done. It waits for an admin. The stored form: add
// fields at the end.
struct Failure {
  enum class Kind : std::uint8_t {
    // It came back, and `on_undelivered` did not take it.
    message,
    wake,
    // `on_leave` of the user in `name`. `data` is their player.
    leave,
    // The world's own map of that user, which their profile has replaced.
    player,
    // For the webhook. `name` is its id, and `data` its body.
    post,
  };

  Kind kind = Kind::message;
  std::string name;
  Value data;
  Error error;
  std::string traceback;
  // A message's receiver.
  std::string to;
  // The user whose step caused it, if any.
  UserId by;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.name, self.data, self.error, self.traceback, self.to, self.by);
  }
};

// A profile on its way to or from a world.
struct Loan {
  UserId user;
  std::uint64_t number = 0;
  // A map. Absent if the user has no profile.
  std::optional<Value> data;

  bool operator==(const Loan&) const = default;
};

// Its owner commits all of it, or throws the model away.
struct Outcome {
  // Absent if there is nothing to log. The other fields count all the same.
  std::optional<Step> step;
  // create: {world}. join: {world, is_new}. command: what the game returned. Otherwise {}.
  Value value = Map{};
  // Why the first hook failed, of those that cannot stop the step.
  std::optional<Error> hook_error;
  // The caller's answer in place of `value`: a join was refused, and its loan goes back.
  std::optional<Error> refusal;
  // Loans to send back to their profiles.
  std::vector<Loan> returned;
  std::vector<Award> awards;
  std::vector<Failure> failures;
  // Erase every stored chunk, and then take a snapshot, in this commit.
  bool drop_chunks = false;
  std::vector<Message> messages;
  // Of a fixed timestep: it is time to send clients what the ticks have changed.
  bool ends_frame = false;
  // How many of its ticks were due, whether they ran or were skipped. All but the last are late.
  std::size_t ticks_due = 0;
};

}  // namespace tenure::game
