// One shard's state at one time. Copies are cheap, and safe from any thread. Calls block, and may
// throw DiskFailure.
#pragma once

#include "storage/state/tree_reader.hpp"

namespace tenure::storage {

// The shard's directory or its index of alarms is damaged, and no actor's own pages need be.
struct IndexDamage : Damage {
  using Damage::Damage;
};

// Returns whether to go on.
using StateVisitor =
    std::function<bool(std::string_view key, std::string_view value, StateRow::Lost lost)>;

struct SealedHeader {
  ActorHeader header;
  std::uint64_t hash = 0;
};

struct ShardView {
  // These throw Damage, unless they can show their answer to be whole.

  // An empty one for an actor that has stored nothing.
  ActorHeader header(std::string_view actor) const;
  std::optional<std::string> get(std::string_view actor, const ActorHeader& header,
                                 std::string_view row) const;
  void scan(std::string_view actor, const ActorHeader& header, const KeyRange& rows,
            const RowVisitor& visit) const;
  // Those that have stored anything, shorter keys first.
  std::vector<ActorKey> actors_with_prefix(std::string_view prefix) const;
  // The header as it is stored, checked only by its own seal, and against `hash` if that is known.
  std::optional<SealedHeader> stored_header(std::string_view actor,
                                            std::optional<std::uint64_t> hash) const;

  // These say what is damaged, and go on. They return false if `visit` did.

  // Visits the StateRows from that key on, in order.
  bool walk(std::string_view first, const StateVisitor& visit) const;
  // The same for one actor, from that row on. Null is a header that could not be read.
  bool walk_actor(std::string_view actor, const ActorHeader* header, std::string_view first,
                  const StateVisitor& visit) const;

  TreeReader directory() const { return {*pages, page_keys::directory(shard), root->directory}; }
  TreeReader alarms() const { return {*pages, page_keys::alarms(shard), root->alarms}; }

  ShardId shard;
  std::shared_ptr<const PageSource> pages;
  std::shared_ptr<const ShardRoot> root;
};

// All the keys of a directory.
inline KeyRange all_actors() {
  return {"", "\xff\xff\xff"};
}

inline KeyRange all_rows() {
  return {"", std::string(end_of_rows)};
}

}  // namespace tenure::storage
