// Requests and replies as they travel between a gateway and an actor, on one node or across two.
#pragma once

#include <functional>
#include <memory>

#include "storage/commit.hpp"
#include "wire/error.hpp"
#include "wire/text.hpp"
#include "wire/value.hpp"

namespace tenure::actors {

// Puts a message into an actor's mailbox, from any thread.
template <class Message>
using Post = std::function<void(Message)>;

// The letter starts each stored key of the actor.
enum class ActorKind : std::uint8_t { world = 'w', presence = 'p', chat = 'c' };

struct ActorId {
  ActorKind kind = ActorKind::world;
  // Actors with the same partition key live in one shard. It holds no control character.
  std::string partition;
  // Tells apart the actors of one kind and partition: a channel's name.
  std::string name;

  storage::ActorKey key() const { return static_cast<char>(kind) + partition + '\0' + name; }
  static auto fields(auto& self) { return std::tie(self.kind, self.partition, self.name); }
};

inline ShardId shard_of(std::string_view partition, std::size_t shards) {
  return {static_cast<std::uint16_t>(hash_of(partition) % shards)};
}

// What a client asks of an actor.
struct Call {
  ActorId actor;
  std::string op;
  // Empty only for an admin.
  UserId user;
  bool admin = false;
  // False for an operation that never changes anything, and so may run again.
  bool writes = false;
  // The client's idempotency key, or empty.
  std::string key;
  // The request without `id`, `op` and `key`.
  Value input;
  // What it counts against limits in bytes.
  std::size_t weight = 0;

  static auto fields(auto& self) {
    return std::tie(self.actor, self.op, self.user, self.admin, self.writes, self.key, self.input,
                    self.weight);
  }
};

// The requests of one run of one gateway to one actor.
struct StreamId {
  NodeName node;
  std::uint64_t run = 0;

  bool operator==(const StreamId&) const = default;
  static auto fields(auto& self) { return std::tie(self.node, self.run); }
};

struct Request {
  StreamId stream;
  // Rises along the stream, though not by one: a gateway numbers all its requests from one counter.
  std::uint64_t number = 0;
  // The unanswered request before this one on the stream, or 0. It must be handled first.
  std::uint64_t after = 0;
  // The stream's oldest unanswered request. None below it will be sent again.
  std::uint64_t floor = 0;
  // Counts the times that this request has been sent.
  std::uint32_t attempt = 0;
  // The lease that the sender's node knew. Under any other the request does not run, so a late
  // attempt cannot act after a later one has been answered.
  Epoch epoch;
  std::shared_ptr<const Call> call;

  static auto fields(auto& self) {
    return std::tie(self.stream, self.number, self.after, self.floor, self.attempt, self.epoch,
                    self.call);
  }
};

// This attempt did not run.
enum class Bounce : std::uint8_t {
  // No owner serves the shard at that epoch here, or an earlier request is missing.
  retry,
  // The actor or its node is at a limit.
  busy,
};

// A result as MessagePack, or an error.
using Answer = Result<std::string>;

struct Reply {
  StreamId stream;
  std::uint64_t number = 0;
  std::uint32_t attempt = 0;
  std::variant<Answer, Bounce> outcome;

  static auto fields(auto& self) {
    return std::tie(self.stream, self.number, self.attempt, self.outcome);
  }
};

inline Reply reply_to(const Request& request, std::variant<Answer, Bounce> outcome) {
  return {request.stream, request.number, request.attempt, std::move(outcome)};
}

// Roughly what an answer takes in memory or on a link.
inline std::size_t weight_of(const Answer& answer) {
  return 32 + (answer ? answer->size() : answer.error().message.size());
}

inline std::size_t weight_of(const Reply& reply) {
  const auto* answer = std::get_if<Answer>(&reply.outcome);
  return 64 + (answer != nullptr ? weight_of(*answer) : 0);
}

}  // namespace tenure::actors
