// A world's members, as its lane and channels see them. They are on the world's node, so they read
// this directly. The world changes it as each commit enters the shard's log, and whatever they
// output later waits behind that commit. Safe from any thread.
#pragma once

#include <map>
#include <mutex>

#include "actors/runtime/kind.hpp"

namespace tenure::actors {

class Roster : public std::enable_shared_from_this<Roster> {
 public:
  explicit Roster(std::string world) : world_(std::move(world)) {}

  // The step at which the user joined, if they are a member.
  std::optional<Seq> joined_at(const UserId& user) const;
  // The same, or `world_not_found` or `not_member`.
  Result<Seq> require(const UserId& user) const;

  // For the world's actor. Each makes the change a part of the step in `effects`.
  void create(Effects& effects);
  void join(const UserId& user, Effects& effects);
  void leave(const UserId& user, Effects& effects);

  // Reads the store, the first time only.
  Status load(const Rows& world_rows);

 private:
  void change(const UserId& user, std::optional<Seq> joined, Effects& effects);

  std::string world_;
  mutable std::mutex mutex_;
  std::optional<Status> loaded_;
  bool exists_ = false;
  std::map<UserId, Seq, std::less<>> members_;
};

// The rosters that some actor of this node is using. It must outlive them.
class Rosters {
 public:
  explicit Rosters(const storage::Database& database) : database_(&database) {}

  // Of the world that is the actor's partition. A world is evicted only when the store shows all
  // its commits, so a roster that nobody holds can be read from there.
  Result<std::shared_ptr<Roster>> of(const Activation& activation);

 private:
  using Key = std::pair<std::string, Epoch>;

  std::shared_ptr<Roster> share(const Key& key);

  const storage::Database* database_;
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Roster>> rosters_;
};

}  // namespace tenure::actors
