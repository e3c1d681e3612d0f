// Which of an actor's subscriptions are whose, for a kind that pushes to users.
#pragma once

#include <map>

#include "actors/durable/kind.hpp"

namespace tenure::actors {

class UserSubscribers {
 public:
  static constexpr std::size_t most_per_user = 16;
  using ByUser = std::map<UserId, std::vector<SubscriberId>, std::less<>>;

  // Makes the call's subscriber one of its user's; or `overloaded`.
  Status add(const Call& call, const Effects& effects) {
    if (of(call.user).size() >= most_per_user) {
      return Error{Code::overloaded, "one user may have " + std::to_string(most_per_user) + " of " +
                                         call.op + " at a time; unsubscribe from one first"};
    }
    by_user_[call.user].push_back(*effects.subscriber);
    users_.emplace(*effects.subscriber, call.user);
    return {};
  }

  // Gives its user, if it was their last.
  std::optional<UserId> remove(SubscriberId id) {
    const auto gone = users_.extract(id);
    if (!gone) return std::nullopt;
    const auto own = by_user_.find(gone.mapped());
    std::erase(own->second, id);
    if (!own->second.empty()) return std::nullopt;
    by_user_.erase(own);
    return gone.mapped();
  }

  void close(const UserId& user, Code code, Effects& effects) {
    std::vector<SubscriberId> ids = of(user);
    for (const SubscriberId id : ids) remove(id);
    if (!ids.empty()) effects.close(std::move(ids), code);
  }

  std::vector<SubscriberId> of(std::string_view user) const {
    const auto own = by_user_.find(user);
    return own == by_user_.end() ? std::vector<SubscriberId>() : own->second;
  }

  const ByUser& by_user() const { return by_user_; }

 private:
  ByUser by_user_;
  std::map<SubscriberId, UserId> users_;
};

}  // namespace tenure::actors
