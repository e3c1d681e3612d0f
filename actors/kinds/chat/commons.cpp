#include "actors/kinds/chat/commons.hpp"

namespace tenure::actors {

Status ChatCommons::check(const UserId& user, Timestamp now, const config::Chat& settings) const {
  const std::scoped_lock lock(mutex_);
  return rate_.check(user, now, settings.min_interval);
}

Status ChatCommons::admit(const UserId& user, Timestamp now,
                          const std::optional<storage::ActorKey>& opened,
                          const config::Chat& settings) {
  const std::scoped_lock lock(mutex_);
  Status status = rate_.check(user, now, settings.min_interval);
  if (status && opened) status = open(*opened, holder_of(user), settings.max_channels);
  if (status) rate_.remember(user, now, settings.min_interval);
  return status;
}

void ChatCommons::forget_channels() {
  const std::scoped_lock lock(mutex_);
  channels_.reset();
}

Status ChatCommons::open(const storage::ActorKey& channel, Holder opener, std::size_t most) {
  if (!channels_) {
    channels_ = stored_();
    opened_ = Shares(channel_shares);
    for (const auto& [key, holder] : *channels_) opened_.take(holder);
  }
  if (channels_->contains(channel)) return {};
  if (channels_->size() >= most) {
    return Error{Code::too_large, "the world has its " + std::to_string(most) +
                                      " channels (chat.max_channels); send to one of those"};
  }
  if (!opened_.has_share(opener, most)) {
    return Error{Code::too_large,
                 "you have opened half of the world's channels (chat.max_channels); send to one "
                 "that exists"};
  }
  channels_->emplace(channel, opener);
  opened_.take(opener);
  return {};
}

}  // namespace tenure::actors
