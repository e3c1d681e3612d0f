// Tree: everything durable about one world, as one Value, with the indexes that follow from it.
//
//   meta      id, game, status, visibility, join_code, mode, label, tags, slots, created_at
//   members   user ids in the order of joining
//   clock     time (of the last step), random (the generator's state)
//   state     the game's shared state
//   players   a map for each user
//
// A snapshot is cut into parts: the first four by their names, and "player/<user>" for each player.
#pragma once

#include <set>

#include "wire/ids.hpp"
#include "wire/patch.hpp"

namespace tenure::game {

// Close to the size in MessagePack, and additive, so that it can be tracked write by write.
std::size_t weight_of(const Value& value);
// Of a string or a key.
std::size_t text_weight(std::string_view text);

// The part that holds `path`; empty if it is in none.
std::string part_of(const Path& path);
// Where a part lives; empty if the name is not a part's.
Path path_of(std::string_view part);
// Whether `path`, which is in a part, is the whole of it.
bool is_part_root(const Path& path);

class Tree {
 public:
  Tree();

  const Value& root() const { return root_; }
  bool is_member(std::string_view user) const { return members_.contains(user); }
  // 0 if the part is absent.
  std::size_t part_bytes(std::string_view part) const;

  // Returns the operation that undoes `op`; on an error nothing changes. `part` is
  // `part_of(op.path)`.
  Result<PatchOp> apply(const std::string& part, PatchOp op);
  void set_time(Timestamp time);

  // Whether a part has the shape that the rest of the code relies on.
  bool is_sound(std::string_view part) const;

 private:
  void index_members(const PatchOp& undo);

  Value root_;
  std::multiset<std::string, std::less<>> members_;
  std::map<std::string, std::size_t, std::less<>> bytes_;
};

}  // namespace tenure::game
