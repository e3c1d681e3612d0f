// What clients may see of a step: its patch, which is against the tree of game/state/tree.hpp, as
// RFC 6902 operations against their views. Pure. Only the places named here are let out, so
// whatever else the tree holds or gains stays secret.
#pragma once

#include "wire/ids.hpp"
#include "wire/patch.hpp"

namespace tenure::game {

// Each Array holds {op, path, value?} in the order of the writes, and no entry of a map is empty.
// The lists touch different places, so they may be applied in any order.
struct ViewChanges {
  using ByName = std::map<std::string, Array, std::less<>>;

  // Against {members, state, player}: "/members", "/state" and what the engine shows for every
  // viewer, and "/player" for that user alone.
  Array common;
  ByName players;
  // Against {chunks}, by key.
  ByName chunks;
};

ViewChanges view_changes(const Patch& patch);

// Whether the patch may make `user` a member. Their view before it says nothing of the one after.
bool admits(const Patch& patch, std::string_view user);
// Whether it touches anything of world.meta but `updated_at`.
bool touches_meta(const Patch& patch);

}  // namespace tenure::game
