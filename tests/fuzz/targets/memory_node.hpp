// The real kinds of actor with no store and no threads, for a fuzzer to run thousands of times a
// second. Letters arrive at once, and an actor that reads its own rows finds none.
#pragma once

#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/roster.hpp"
#include "cluster-config/config.hpp"
#include "tests/actors/durable/no_rows.hpp"

namespace tenure::fuzz {

class MemoryNode final : actors::NoRows {
 public:
  struct Actor {
    // For the kinds that read their rows back.
    actors::MemoryTables tables;
    actors::Activation activation;
    // Null for a kind that needs a store or a network.
    std::unique_ptr<actors::Kind> kind;
    Seq next;
    std::vector<std::string> events;
    actors::RowWrites rows;
  };

  explicit MemoryNode(const config::Config& config);

  // `stored` is what a new one finds in its tables.
  Actor& actor(const actors::ActorId& id, const actors::RowWrites& stored = {});
  // A second passes first, and the actor's alarm rings if it is due.
  Result<Value> call(const actors::Call& call);
  const std::map<storage::ActorKey, Actor>& all() const { return actors_; }

 private:
  std::unique_ptr<actors::Kind> make(Actor& actor);
  std::shared_ptr<actors::Roster> roster_of(const actors::Activation& activation);
  void apply(const actors::ActorId& id, actors::Effects effects, int hops);

  actors::NodeParts node_;
  Timestamp now_ = 1'000'000;
  actors::SubscriberId subscriber_;
  std::map<std::string, std::shared_ptr<actors::Roster>> rosters_;
  std::map<storage::ActorKey, Actor> actors_;
};

// Anonymous sign-in, and one shard.
const config::Config& fuzz_config();
// Each is the JSON requests of one connection, one to a line, that play an example.
std::vector<std::string> example_sessions();
// Sends a gateway the lines of `input`: JSON frames, MessagePack ones, or a path and an HTTP body.
// Gives how many replies were `ok`.
std::size_t play_session(MemoryNode& node, std::string_view input);

}  // namespace tenure::fuzz
