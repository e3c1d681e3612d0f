// A node's store: its log, and the state that follows from it. Reads are safe from any thread and
// see applied state. One that cannot show its answer to be whole throws Damage, which `findings`
// then has too. Any other failure of the disk throws DiskFailure, and the node must stop (rule 11).
#pragma once

#include <unistd.h>

#include "storage/log/node_log.hpp"
#include "storage/new_actors.hpp"
#include "storage/state/state.hpp"
#include "storage/store_folder.hpp"

namespace tenure::storage {

struct DatabaseOptions {
  Path directory;
  NodeName node;
  std::size_t shards = 64;
  bool single_node = false;
  std::size_t cache_bytes = std::size_t{64} << 20;
  // As in replication::Settings.
  std::size_t log_bytes = std::size_t{4} << 20;
  // Other nodes have copies. A store too damaged to open is then set aside for an empty one.
  bool can_be_refilled = false;
  SyncCall sync = ::fdatasync;

  std::size_t segment_bytes() const;
};

class Database {
 public:
  // Creates the store if there is none, and migrates one of an older format. Refuses one of another
  // node, layout or format. A single node's may be opened for a cluster, and is still a single
  // node's until `grow_into`. One that is refused as `corrupt` is unchanged.
  static Result<std::unique_ptr<Database>> open(const DatabaseOptions& options);
  // Fills a folder afresh: `fill` gets an empty store of that identity. The folder has the store
  // only once all of it is on the disk. These two throw.
  static void make(const std::shared_ptr<StoreFolder>& folder, const DatabaseOptions& options,
                   const Identity& identity, const std::function<void(Database&)>& fill);
  Database(std::shared_ptr<StoreFolder> folder, DatabaseOptions options);
  // Records a clean stop, unless the disk has failed.
  ~Database();

  const DatabaseOptions& options() const { return options_; }
  const Identity& identity() const { return node_.identity; }
  void set_cluster_id(std::string id);
  // A single node's store becomes that cluster's, for good. Call it once etcd has its records.
  void grow_into(std::string cluster_id);
  // Before some of a single node's actors are replaced by older ones.
  void note_partial_restore();
  // When the last purge began, or the store was made.
  Timestamp purged_at();
  void note_purge(Timestamp time);
  // Those that were set aside here, and that the cluster can refill.
  std::vector<Path> replaced_stores() const;

  replication::StoredShard load(ShardId shard) const { return log_->load(shard); }
  // A single node's record. Its epoch is the fence, which is synced before any entry of that epoch.
  replication::Lease lease(ShardId shard) const;

  // None if the actor has taken no step.
  std::optional<Seq> seq_of(ShardId shard, const ActorKey& actor) const;
  std::optional<std::string> get(ShardId shard, const ActorKey& actor, std::string_view row) const;
  // Visits the actor's rows from `first` up to, but not including, `end`, in order.
  void scan(ShardId shard, const ActorKey& actor, std::string_view first, std::string_view end,
            const RowVisitor& visit) const;
  // Those that have committed anything, applied or not, in order.
  std::vector<ActorKey> actors_with_prefix(ShardId shard, std::string_view prefix) const;

  // For the files of this folder.
  NodeLog& log() const { return *log_; }
  State& state() const { return *state_; }
  Findings& findings() const { return findings_; }
  NewActors& new_actors() { return new_actors_; }
  // Writes them again if they are damaged or missing. For the thread that writes the log.
  void renew_small_files();
  // Nothing more is written, not even at the close.
  void note_failure() { failed_ = true; }

 private:
  auto read(ShardId shard, std::string_view actor, const auto& reader) const;
  State::Home state_home();
  void close();

  std::shared_ptr<StoreFolder> folder_;
  DatabaseOptions options_;
  // Guards the generation.
  std::mutex node_mutex_;
  NodeFile node_;
  mutable Findings findings_;
  NewActors new_actors_;
  std::unique_ptr<State> state_;
  std::unique_ptr<NodeLog> log_;
  std::atomic<bool> failed_ = false;
};

// The `reason` of an error that `tenure salvage` may be the answer to.
inline constexpr std::string_view store_is_damaged = "damaged";

}  // namespace tenure::storage
