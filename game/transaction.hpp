// Transaction: the writes of one step. Each is applied at once and recorded with its inverse, so
// the same record undoes a failed step and becomes the stored patch of a good one.
#pragma once

#include "game/limits.hpp"
#include "game/tree.hpp"

namespace tenure::game {

// Undoes its writes when destroyed, unless they were committed.
class Transaction {
 public:
  // Each part written to, with its size before the first write.
  using Touched = std::map<std::string, std::size_t, std::less<>>;

  Transaction(Tree& tree, const Limits& limits) : tree_(&tree), limits_(&limits) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { roll_back(0); }

  const Tree& tree() const { return *tree_; }
  const Limits& limits() const { return *limits_; }
  const Touched& touched() const { return touched_; }

  // A game's write, to the shared state or to a player. Throws Fault, having changed nothing, if it
  // cannot be stored or passes `step_bytes`. One that changes nothing is not recorded.
  void write(PatchOp op);
  // The engine's write, or a stored one: anywhere in a part, and under no limit.
  Status record(PatchOp op);
  // `script_limit` if a part has grown and is over `state_bytes`. One that is over a lowered limit
  // may still shrink.
  Status check_sizes() const;

  std::size_t mark() const { return patch_.size(); }
  void roll_back(std::size_t mark);
  Patch commit();

 private:
  void check_place(const PatchOp& op) const;

  Tree* tree_;
  const Limits* limits_;
  Patch patch_;
  // undo_[i] is the inverse of patch_[i].
  Patch undo_;
  Touched touched_;
  std::size_t written_bytes_ = 0;
};

// Throws Fault, naming the place, unless both codecs can carry `value` and it is at most `depth`
// deep. `path` is where the value goes, and is left as it was found unless that happens.
void check_storable(const Value& value, Path& path, std::size_t depth, const Limits& limits);

}  // namespace tenure::game
