// What a gateway asks of the nodes' stores for backups, checks and the list of worlds.
#pragma once

#include <tuple>
#include <vector>

#include "storage/replication/messages.hpp"

namespace tenure::actors {

// A node lets go of a pin that nothing has used for this long.
inline constexpr Millis pin_lifetime{60000};
// The longest that one attempt at a cut may hold a node's outputs.
inline constexpr Millis longest_hold{2000};

struct WorldQuery {
  // Each may be empty.
  std::string game;
  std::string search;
  std::string after;
  std::uint64_t limit = 0;

  static auto fields(auto& self) {
    return std::tie(self.game, self.search, self.after, self.limit);
  }
};

// Packed, it is the input of a `node_op` call.
struct StoreOrder {
  enum class Kind : std::uint8_t {
    // Pins the store, and holds the node's outputs for `hold_ms` at most. Gives the Marks of the
    // shards that it serves, at what they have committed.
    hold,
    // Ends the hold. Succeeds if that was unbroken, once each of those leases is confirmed.
    release,
    // Pins the store. Gives the Mark of `mark.shard`, at what this copy has applied.
    pin,
    // These two give a page of the pinned shard as of `mark`, starting at the key `from`.
    read,
    digest,
    keep,
    drop,
    // Gives a WorldPage of the shards that the node serves.
    worlds,
  };

  struct Mark {
    ShardId shard;
    replication::Position position;

    static auto fields(auto& self) { return std::tie(self.shard, self.position); }
  };

  Kind kind = Kind::keep;
  std::string pin;
  std::uint64_t hold_ms = 0;
  Mark mark;
  std::string from;
  WorldQuery query;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.pin, self.hold_ms, self.mark, self.from, self.query);
  }
};

using Marks = std::vector<StoreOrder::Mark>;

}  // namespace tenure::actors
