// The idempotency keys of one actor. Each has a row, written in the commit of the call that it
// names, and lives for `timing.key_lifetime`.
#pragma once

#include <list>
#include <unordered_map>

#include "actors/durable/rows/rows.hpp"
#include "actors/protocol/envelope.hpp"
#include "actors/protocol/shares.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

class Keys {
 public:
  explicit Keys(const config::Config& config) : config_(&config) {}

  Status load(const Rows& rows);

  // For a call with a key: its first answer, `key_reused`, or `too_fast` or `overloaded` at a
  // quota. Nothing if the call should run.
  std::optional<Answer> check(const Call& call, Timestamp now);
  // For a call that has succeeded.
  void remember(const Call& call, const std::string& result, Timestamp now, RowWrites& rows);
  // Erases the rows of expired keys, if there are at least `worth` of them.
  void sweep(Timestamp now, std::uint64_t worth, RowWrites& rows);
  // Erases the user's keys, the expired ones too.
  void forget(const UserId& user, RowWrites& rows);

 private:
  static constexpr Shares::Rule key_shares{.parts = 2};

  struct Entry {
    std::uint64_t row = 0;
    UserId user;
    std::string key;
    std::uint64_t content = 0;
    Timestamp at = 0;
    std::string result;
    bool is_admins = false;

    Holder holder() const { return is_admins ? privileged : holder_of(user); }
    std::size_t weight() const { return 256 + 2 * (user.size() + key.size()) + result.size(); }
    static auto fields(auto& self) {
      return std::tie(self.row, self.user, self.key, self.content, self.at, self.result,
                      self.is_admins);
    }
  };

  void add(Entry entry);
  void expire(Timestamp now);

  const config::Config* config_;
  // Oldest first.
  std::list<Entry> entries_;
  std::unordered_map<UserId, std::unordered_map<std::string, const Entry*>> by_user_;
  Shares bytes_{key_shares};
  // Rows from `first_row_` up to `next_row_` are in the store.
  std::uint64_t first_row_ = 0;
  std::uint64_t next_row_ = 0;
};

}  // namespace tenure::actors
