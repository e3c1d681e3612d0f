// The load of `tenure bench`: it makes worlds, joins clients to them, and has those play, all on
// the calling thread.
#pragma once

#include <functional>
#include <map>

#include "cli/bench/latencies.hpp"
#include "clients/cpp/client.hpp"

namespace tenure::cli {

struct LoadPlan {
  enum class Kind { commands, presence, inputs, idle };

  Kind kind = Kind::commands;
  // Clients are spread over them.
  std::vector<client::Url> gateways;
  // Lets the clients be any user.
  std::string admin_token;
  // Their ids. They must not exist.
  std::vector<std::string> worlds;
  std::size_t clients_per_world = 0;
  // Further members of each world, who send nothing.
  std::size_t members = 0;
  // Commands to run in each world first.
  std::size_t history = 0;
  // Of one client. With a `rate` it is a bound, and commands beyond it wait in the generator.
  std::size_t in_flight = 0;
  // Commands, poses or inputs a second from all clients. 0 sends each command as soon as there is
  // room for it.
  double rate = 0;
  std::string game;
  std::string command;
  // Absent is a random transfer of the bank, or a random move in the arena.
  std::optional<Value> input;
  // The side of the square in which poses are.
  double area = 0;
  bool exact_poses = false;
  bool binary = true;
  Millis warmup{0};
  Millis duration{0};
};

// Of some span of time.
struct LoadTally {
  double seconds = 0;
  // On the wall clock.
  Timestamp from = 0;
  Timestamp to = 0;
  // Of commands: from when each was due to be sent, so a stall counts against all that it held up.
  // Of subscriptions: the gaps between a client's frames.
  Latencies latencies;
  std::uint64_t refused = 0;
  // Poses or inputs.
  std::uint64_t sent = 0;
  // Of the messages that clients got, without WebSocket's framing.
  std::uint64_t bytes = 0;
  // Of other players, in presence frames.
  std::uint64_t moves = 0;
  // As the nodes count them, for all their worlds.
  std::uint64_t ticks = 0;
  std::uint64_t late_ticks = 0;
  // By code. They are in none of the other figures.
  std::map<std::string, std::uint64_t> errors;
  // Of the generator itself.
  double cpu_seconds = 0;

  double rate() const { return static_cast<double>(latencies.count()) / seconds; }
};

struct LoadProgress {
  // About once a second while the worlds are being set up.
  std::function<void(std::string_view stage, std::size_t done, std::size_t of)> on_setup;
  std::function<void(const LoadTally&)> on_second;
};

// Gives the tally after the warm-up. A lost connection, or a world that cannot be made or joined,
// is the error.
Result<LoadTally> run_load(const LoadPlan& plan, const LoadProgress& progress);

}  // namespace tenure::cli
