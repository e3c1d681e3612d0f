// Rule 11: before a restarted node acts as owner, it fences the other in-sync copies and compares
// last entries, because its own directory may be an old copy.
#pragma once

#include "storage/replication/shard_log.hpp"

namespace tenure::replication {

class Inquiry {
 public:
  Inquiry(ShardLog& log, const Record& record);

  void receive(const NodeName& from, const ProbeReply& reply);
  void advance();

  // The copy that is furthest ahead of this one, if any is. The shard must go to it.
  const std::optional<NodeName>& ahead() const { return ahead_; }
  // Enough copies have answered, and none is ahead.
  bool passed() const;

 private:
  ShardLog* log_;
  std::vector<Member> silent_;
  bool answered_ = false;
  std::optional<NodeName> ahead_;
  Position furthest_;
  Millis started_at_;
  std::optional<Millis> asked_at_;
};

}  // namespace tenure::replication
