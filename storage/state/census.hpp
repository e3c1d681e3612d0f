// Finds a shard's actors although its directory is damaged, and makes its indexes again. These
// block, and may throw DiskFailure.
#pragma once

#include <map>

#include "storage/state/version.hpp"

namespace tenure::storage {

struct Census {
  // From the directory where that is readable, and else from the headers themselves.
  Census(const Version& version, ShardId shard);

  // The count and the digest in the root show that none is missing or out of date.
  bool is_complete = false;
  // By the actors' `state_key`, the hashes of their headers. None if that is unknown.
  std::map<std::string, std::optional<std::uint64_t>> actors;
};

// Writes a new directory and index of alarms, and gives the root that has them. Nothing, and no
// write, unless the census is complete.
std::optional<ShardRoot> mend_indexes(const Version& version, ShardId shard, PageSink& sink);

}  // namespace tenure::storage
