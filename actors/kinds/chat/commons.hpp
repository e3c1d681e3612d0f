// What the channels of one world share: a rate limit, and a bound on their number. It lasts as
// long as the world's roster. Safe from any thread.
#pragma once

#include <map>
#include <mutex>

#include "actors/protocol/shares.hpp"
#include "cluster-config/config.hpp"
#include "game/services/chat/send_rate.hpp"
#include "storage/commit.hpp"

namespace tenure::actors {

// Of a channel's Table::extra: the Holder who sent its first message.
inline constexpr std::string_view opener_row = "opener";

class ChatCommons {
 public:
  // Each with its opener.
  using Channels = std::map<storage::ActorKey, Holder>;
  using StoredChannels = std::function<Channels()>;

  explicit ChatCommons(StoredChannels stored) : stored_(std::move(stored)) {}

  // `too_fast`, or nothing. Changes nothing.
  Status check(const UserId& user, Timestamp now, const config::Chat& settings) const;
  // For a message that will be committed unless this gives `too_fast` or `too_large`. `opened` is
  // its channel, if it is the first message there.
  Status admit(const UserId& user, Timestamp now, const std::optional<storage::ActorKey>& opened,
               const config::Chat& settings);
  // They are read from the store again. For a world whose id a deleted one has had.
  void forget_channels();

 private:
  static constexpr Shares::Rule channel_shares{.parts = 2};

  Status open(const storage::ActorKey& channel, Holder opener, std::size_t most);

  StoredChannels stored_;
  mutable std::mutex mutex_;
  game::SendRate rate_;
  // Read from the store when the first is opened.
  std::optional<Channels> channels_;
  Shares opened_{channel_shares};
};

}  // namespace tenure::actors
