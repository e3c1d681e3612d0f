// Audience: who subscribes to what in one world, and the frames that each step gives them. For the
// world's actor. Each frame is made once for all who get the same.
//
// A step gives a subscriber at most one patch, and then its events. Only the last of these frames
// moves the cursor; the others say `more`.
#pragma once

#include <map>
#include <set>

#include "actors/durable/kind.hpp"
#include "game/state/step.hpp"
#include "game/views/view.hpp"

namespace tenure::actors {

inline constexpr std::size_t max_world_subscriptions_per_user = 1024;

struct Interest {
  enum class Topic { view, meta, chunks };

  Topic topic = Topic::view;
  UserId user;
  // False for an admin's, which outlives its user's stay.
  bool as_member = true;
  // Of the chunks, each once.
  std::vector<std::string> keys;
  bool spectates = false;

  // Whose view it is. Spectators share one, under the empty id.
  UserId viewer() const { return spectates ? UserId() : user; }
};

class Audience {
 public:
  // `overloaded` if the user has as many subscriptions as they may.
  Status check_room(const UserId& user) const;
  void add(SubscriberId id, Interest interest);
  // Does nothing if it is gone already.
  void remove(SubscriberId id);
  bool has(SubscriberId id) const { return interests_.contains(id); }
  // Ends what the user subscribes to as a member.
  void expel(const UserId& user, Effects& effects);

  // For those who subscribe to a view or to chunks.
  void publish(const game::Step& step, Seq seq, std::vector<Notice>& notices) const;
  std::vector<SubscriberId> meta_subscribers() const { return {meta_.begin(), meta_.end()}; }

  // For a projected game, whose patches are made elsewhere.
  struct ViewFrame {
    std::vector<UserId> viewers;
    Notice patch;
  };
  void publish_projected(std::vector<ViewFrame> patches, const game::Step& step, Seq seq,
                         std::vector<Notice>& notices) const;
  void publish_chunks(const game::Step& step, Seq seq, std::vector<Notice>& notices) const;
  std::vector<UserId> viewers() const;
  bool is_viewer(const UserId& viewer) const { return viewers_.contains(viewer); }
  std::vector<SubscriberId> views_of(const UserId& viewer) const;
  void close_views(const UserId& viewer, Code code, Effects& effects);

 private:
  using Index = std::map<std::string, std::set<SubscriberId>, std::less<>>;

  void publish_views(const game::Step& step, const game::ViewChanges& changes, Seq seq,
                     std::vector<Notice>& notices) const;
  void publish_chunk_patches(const game::ViewChanges& changes, Seq seq,
                             std::vector<Notice>& notices) const;
  void publish_no_chunks(Seq seq, std::vector<Notice>& notices) const;

  std::map<SubscriberId, Interest> interests_;
  Index by_user_;
  // By user, and by chunk key.
  Index viewers_;
  Index chunk_watchers_;
  std::set<SubscriberId> meta_;
};

Notice snapshot_notice(std::vector<SubscriberId> to, Seq seq, Value view);
Notice patch_notice(Seq seq, Array ops);
// `meta` is as world.meta gives it.
Notice meta_notice(std::vector<SubscriberId> to, Seq seq, Value meta);

}  // namespace tenure::actors
