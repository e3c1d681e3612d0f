// What a cluster keeps in etcd, and the pieces of etcd's JSON API that read and write it. Pure.
//
//   /tenure/<cluster>/cluster        {"format": 1, "id": "...", "shards": 64}
//   /tenure/<cluster>/shards/<n>     {"epoch": 3, "owner": "a", "in_sync": [...], "wanted": [...]}
//   /tenure/<cluster>/membership     the nodes and the plan (membership_json.hpp)
//   /tenure/<cluster>/alive/<node>   empty, under the node's etcd lease
#pragma once

#include "storage/replication/lease_record.hpp"
#include "wire/error.hpp"
#include "wire/value.hpp"

namespace tenure::lease {

// etcd writes 64-bit numbers as text, and leaves out what is zero or empty.
std::uint64_t number_in(const Value& field);
replication::Revision revision_of(const Value& response);
// Of a transaction that has made one read.
const Value& range_in(const Value& transaction);

struct KeyValue {
  // Without the cluster's prefix.
  std::string name;
  std::string value;
  replication::Revision revision;
};

// Methods take names without the cluster's prefix.
class Keyspace {
 public:
  static constexpr std::string_view cluster = "cluster";
  static constexpr std::string_view shards = "shards/";
  static constexpr std::string_view membership = "membership";
  static constexpr std::string_view alive = "alive/";

  explicit Keyspace(const std::string& cluster_name) : prefix_("/tenure/" + cluster_name + "/") {}

  static std::string shard(ShardId id) { return std::string(shards) + std::to_string(id.value); }
  // Nothing for any other key.
  static std::optional<ShardId> shard_named(std::string_view name);
  std::string path(std::string_view name) const { return prefix_ + std::string(name); }

  Map key(std::string_view name) const;
  Map everything() const;
  Map put(std::string_view name, std::string_view value) const;
  // Conditions of a transaction. A key that is missing has revision 0 and no value.
  Map has_revision(std::string_view name, replication::Revision revision) const;
  Map has_value(std::string_view name, std::string_view value) const;
  // A transaction that only reads `range`, but in the order of etcd's log, as a write would. An
  // ordinary read can be stale if a member was paused while the leader changed.
  Map read_through_log(Map range) const;

  KeyValue read(const Value& pair) const;
  std::vector<KeyValue> read_range(const Value& response) const;

 private:
  std::string prefix_;
};

// The value of the `cluster` key.
struct Identity {
  static constexpr std::int64_t newest_format = 1;

  std::int64_t format = newest_format;
  std::string id;
  std::size_t shards = 0;
};

std::string encode(const Identity& identity);
std::string encode(const replication::Record& record);
// Of a newer format, only `format` is read.
std::optional<Identity> decode_identity(std::string_view text);
std::optional<replication::Record> decode_record(std::string_view text);

}  // namespace tenure::lease
