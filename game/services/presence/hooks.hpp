// PresenceHooks: what a game's PresenceRules decide for one lane. One thread uses it at a time. It
// changes no row, so a hook that refuses or fails changes nothing.
#pragma once

#include "game/services/presence/lane.hpp"
#include "game/services/social_host.hpp"

namespace tenure::game {

class PresenceHooks {
 public:
  // `rules` must outlive it, and `host` is for its `reads`.
  PresenceHooks(const PresenceRules& rules, SocialHost host)
      : rules_(&rules), host_(std::move(host)) {}

  // For `Lane::sync` with the same arguments. The kind is decided for a new row, and again when
  // the client asks for another or what the hook reads has changed.
  Result<Ruling> rule(const Lane& lane, const UserId& user, Seq joined, const SyncRequest& request,
                      Timestamp now);

  // {residents: [{id, owner?, pose, label?, dormant}]}. The hook runs again only when what it reads
  // has changed.
  Result<Value> residents(Timestamp now, const std::function<bool(const UserId&)>& is_online);

 private:
  Status decide_kind(const UserId& user, const PresenceRow* row, Timestamp now, Ruling& ruling);
  Status load_residents(Timestamp now);

  const PresenceRules* rules_;
  SocialHost host_;
  std::vector<Resident> residents_;
  std::uint64_t residents_version_ = 0;
};

}  // namespace tenure::game
