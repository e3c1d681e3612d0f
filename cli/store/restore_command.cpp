#include <algorithm>
#include <iostream>
#include <map>

#include "actors/protocol/envelope.hpp"
#include "cli/store/restore_worlds.hpp"
#include "cli/store/store_commands.hpp"
#include "cli/store/store_tools.hpp"
#include "storage/disk/disk_writer.hpp"
#include "wire/record.hpp"

namespace tenure::cli {
namespace {

// Every copy of a restored shard is a snapshot as of this entry.
constexpr replication::Position restored_position{Epoch{1}, 1};

std::string restored_origin(const storage::BackupHeader& header) {
  return "restored-" + header.id;
}

// A store gets its proper name only when it is whole, so no node ever starts on half of one.
class StoreDraft {
 public:
  static std::filesystem::path folder_of(const config::Node& node) {
    return node.data / "store.partial";
  }

  StoreDraft(const StoppedCluster& cluster, const config::Node& node,
             std::unique_ptr<storage::Database> store)
      : node_(&node), store_(std::move(store)) {
    writer_.emplace(*store_);
    for (ShardId shard; shard.value < cluster.config().cluster.shards; shard = shard.next()) {
      holds_.push_back(std::ranges::count(cluster.wanted(shard), node.name) > 0);
    }
  }

  void write(const std::map<ShardId, replication::Payload>& rows) {
    std::vector<replication::DiskTask> tasks;
    for (const auto& [shard, packed] : rows) {
      if (holds_[shard.value]) tasks.push_back({0, shard, replication::WriteRows{packed}});
    }
    writer_->run(tasks);
  }

  void finish(const std::string& origin) {
    std::vector<replication::DiskTask> tasks;
    for (ShardId shard; shard.value < holds_.size(); shard = shard.next()) {
      tasks.push_back({0, shard, replication::SetFence{restored_position.epoch}});
      if (holds_[shard.value]) tasks.push_back({0, shard, replication::Install{restored_position}});
    }
    writer_->run(tasks);
    store_->set_cluster_id(origin);
    writer_.reset();
    store_.reset();
    storage::rename_durably(folder_of(*node_), node_->data / "store");
  }

 private:
  const config::Node* node_;
  std::unique_ptr<storage::Database> store_;
  std::optional<storage::DiskWriter> writer_;
  std::vector<bool> holds_;
};

std::map<ShardId, replication::Payload> rows_by_shard(std::vector<storage::StateRow> rows,
                                                      std::size_t shards) {
  std::map<ShardId, std::vector<storage::StateRow>> sorted;
  for (storage::StateRow& row : rows) {
    const auto actor =
        actors::ActorId::from_key(storage::split_state_key(row.key).value().subject());
    sorted[actors::shard_of(actor.partition, shards)].push_back(std::move(row));
  }
  std::map<ShardId, replication::Payload> packed;
  for (const auto& [shard, own] : sorted) packed[shard] = std::make_shared<std::string>(pack(own));
  return packed;
}

// A store that an interrupted restore of this backup has finished, and no node has run, may stay.
Status check_vacant(const StoppedCluster& cluster, const config::Node& node,
                    const storage::BackupHeader& header) {
  const std::filesystem::path folder = node.data / "store";
  if (!std::filesystem::exists(folder) || std::filesystem::is_empty(folder)) return {};
  // Opening a store of an older format would migrate it.
  const bool may_be_restored =
      !cluster.is_single_node() &&
      storage::StoreFolder::contents_of(folder) == storage::StoreFolder::Holds::store;
  if (const auto store = may_be_restored ? cluster.open_store(node, folder) : Error{}) {
    const lease::Inventory found = inventory_of(**store);
    const auto is_untouched = [](const replication::Remains& shard) {
      return shard.fence == restored_position.epoch;
    };
    if (lease::origin_of(found.cluster_id) == restored_origin(header) &&
        std::ranges::all_of(found.shards, is_untouched)) {
      return {};
    }
  }
  return Error{Code::bad_request, node.data.string() +
                                      " holds data already, which a restore never overwrites; "
                                      "move that directory away"};
}

// From the first moment of a restore, its nodes refuse to start until it has finished. One that is
// refused leaves the directories as it found them.
class Reservations {
 public:
  explicit Reservations(const StoppedCluster& cluster) {
    for (const config::Node& node : cluster.own_nodes()) {
      const std::filesystem::path draft = StoreDraft::folder_of(node);
      if (has_store(node) || std::filesystem::exists(draft)) continue;
      made_.push_back(std::filesystem::exists(node.data) ? draft : node.data);
      storage::make_folders(draft);
    }
  }
  Reservations(const Reservations&) = delete;
  Reservations& operator=(const Reservations&) = delete;
  ~Reservations() {
    std::error_code stays;
    for (const std::filesystem::path& made : made_) {
      // Only what is empty goes.
      std::filesystem::remove(made / "store.partial", stays);
      std::filesystem::remove(made, stays);
    }
  }

 private:
  std::vector<std::filesystem::path> made_;
};

// Gives the actors that were damaged when the backup was taken.
Result<std::set<storage::ActorKey>> fill_stores(const StoppedCluster& cluster,
                                                storage::BackupReader& reader) {
  std::vector<std::unique_ptr<StoreDraft>> drafts;
  for (const config::Node& node : cluster.own_nodes()) {
    if (has_store(node)) continue;
    const std::filesystem::path draft = StoreDraft::folder_of(node);
    for (const auto& left : std::filesystem::directory_iterator(draft)) {
      std::filesystem::remove_all(left);
    }
    auto store = cluster.open_store(node, draft);
    if (!store) return store.error();
    drafts.push_back(std::make_unique<StoreDraft>(cluster, node, *std::move(store)));
  }
  auto damaged = read_backup(reader, "Restoring", [&](std::vector<storage::StateRow> rows) {
    const auto packed = rows_by_shard(std::move(rows), cluster.config().cluster.shards);
    for (const auto& draft : drafts) draft->write(packed);
  });
  if (!damaged) return damaged;
  for (const auto& draft : drafts) draft->finish(restored_origin(reader.header()));
  return damaged;
}

// Gives a reader at the start again. Standard input can be read only once, and is checked then.
Result<storage::BackupReader> checked(storage::BackupReader reader,
                                      const std::filesystem::path& file) {
  if (file == storage::standard_stream) return reader;
  if (const auto read = read_backup(reader, "Checking"); !read) return read.error();
  Result<storage::BackupReader> again = storage::BackupReader::open(file);
  if (!again || again->header().id == reader.header().id) return again;
  return Error{Code::bad_request, file.string() + " was replaced while it was being read"};
}

Status found_restored(StoppedCluster& cluster) {
  std::vector<std::unique_ptr<storage::Database>> stores;
  for (const config::Node& node : cluster.own_nodes()) {
    auto store = cluster.open_store(node, node.data / "store");
    if (!store) return store.error();
    stores.push_back(*std::move(store));
  }
  return cluster.refound(stores, [](const lease::Refounding& plan) -> Status {
    if (count_empty_shards(plan) == 0) return {};
    return Error{Code::bad_request,
                 "the stores were filled under different config files; empty "
                 "every data directory, and give all hosts the same file"};
  });
}

Status restore_all(StoppedCluster& cluster, const std::filesystem::path& file) {
  const Reservations reservations(cluster);
  Result<storage::BackupReader> reader = storage::BackupReader::open(file);
  if (!reader) return reader.error();
  for (const config::Node& node : cluster.own_nodes()) {
    if (Status vacant = check_vacant(cluster, node, reader->header()); !vacant) return vacant;
  }
  reader = checked(*std::move(reader), file);
  if (!reader) return reader.error();
  const bool has_etcd = !cluster.is_single_node();
  if (Status reached = has_etcd ? cluster.reach_etcd() : Status(); !reached) return reached;
  std::cout << "Restoring " << describe_backup(reader->header()) << ".\n" << std::flush;
  const Result<std::set<storage::ActorKey>> damaged = fill_stores(cluster, *reader);
  if (!damaged) return damaged.error();
  if (Status founded = has_etcd ? found_restored(cluster) : Status(); !founded) return founded;
  if (!damaged->empty()) {
    std::cout << "Damaged before the backup, and so still: " << describe_actors(*damaged) << ".\n";
  }
  std::cout << "Restored. Start the " << (has_etcd ? "nodes" : "node") << ".\n";
  return {};
}

Status run_restore(const std::filesystem::path& file, const StoppedOptions& options,
                   const RestoreChoice& choice) {
  const auto opened = StoppedCluster::open(options, {});
  if (!opened) return opened.error();
  return choice.is_partial() ? restore_worlds(**opened, file, choice) : restore_all(**opened, file);
}

}  // namespace

Command restore_command() {
  const auto file = std::make_shared<std::string>();
  const auto options = std::make_shared<StoppedOptions>();
  const auto choice = std::make_shared<RestoreChoice>();
  return {"restore", "Make a new cluster from a backup, or take some worlds from one",
          R"(The cluster may have any number of nodes and shards. Its data directories must hold no
data, and its nodes must not be running. With the nodes on several hosts, run it on all of them at
once, each with a copy of the file and its --name. It is safe to interrupt and to run again.
With --world or --damaged, a stopped single node keeps its data, and only those are replaced.

Example:
  tenure restore monday.backup --config cluster.toml
  tenure restore monday.backup --config cluster.toml --name a
  tenure restore monday.backup --config tenure.toml --world w7)",
          with_stopped_flags({{"FILE", file.get(), "TEXT",
                               "What `tenure backup` wrote, or - for standard input", true},
                              {"--world", &choice->worlds, "ID",
                               "Replace only this world, with its chat, presence and boards"},
                              {"--damaged", &choice->damaged, "",
                               "Replace only the worlds and other actors that are damaged"}},
                             *options),
          [file, options, choice] { return run_restore(*file, *options, *choice); }};
}

}  // namespace tenure::cli
