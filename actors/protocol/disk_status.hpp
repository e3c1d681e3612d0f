// What a node says of its disk, to its peers and to operators.
#pragma once

#include <tuple>
#include <vector>

#include "wire/ids.hpp"

namespace tenure::actors {

struct DiskStatus {
  // How long a commit has lately waited for a sync.
  std::uint64_t sync_ms = 0;
  // That is so much longer than on other nodes that this one keeps out of commits.
  bool slow = false;
  // Its store was set aside at a start, and the cluster is not yet whole again.
  bool refilling = false;
  std::uint64_t damaged_shards = 0;
  // The first few of what is damaged now, in words.
  std::vector<std::string> corrupt;
  // Since the node started.
  std::uint64_t repairs = 0;
  std::string last_damage;
  Timestamp last_damage_at = 0;

  bool operator==(const DiskStatus&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.sync_ms, self.slow, self.refilling, self.damaged_shards, self.corrupt,
                    self.repairs, self.last_damage, self.last_damage_at);
  }
};

}  // namespace tenure::actors
