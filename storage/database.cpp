#include "storage/database.hpp"

#include "storage/migrate/format_2.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::storage {
namespace {

Status check_identity(const Identity& found, const DatabaseOptions& options) {
  const auto refuse = [&](const std::string& why) {
    return Error{Code::bad_request, options.directory.string() + " holds the data of " + why};
  };
  if (found.node != options.node) {
    return refuse("node " + quote(found.node) + ", not " + quote(options.node) +
                  "; give each node a data directory of its own");
  }
  if (found.shards != options.shards) {
    return refuse("a cluster with " + std::to_string(found.shards) + " shards, not " +
                  std::to_string(options.shards) + "; that number cannot change");
  }
  if (options.single_node && !found.single_node) {
    return refuse("one node of a cluster; start it with that cluster's config");
  }
  return {};
}

Identity new_identity(const DatabaseOptions& options, std::string cluster_id = "") {
  return {
      options.node, {random_bits()}, options.shards, options.single_node, std::move(cluster_id)};
}

// `found` is set as soon as it is known.
Result<std::unique_ptr<Database>> open_locked(const std::shared_ptr<StoreFolder>& folder,
                                              const DatabaseOptions& options,
                                              std::optional<Identity>& found) {
  const StoreFolder::Holds holds = StoreFolder::contents_of(folder->path());
  std::optional<Format2Store> older;
  if (holds == StoreFolder::Holds::older_format) found = older.emplace(folder->path()).identity();
  if (holds == StoreFolder::Holds::store) found = StoreFolder::read_node(folder->path()).identity;
  if (const Status same = found ? check_identity(*found, options) : Status(); !same) {
    return same.error();
  }
  if (older) older->check();
  if (!found) {
    Database::make(folder, options, new_identity(options), [](Database& /*empty*/) {});
  } else if (older) {
    Database::make(folder, options, *found, [&](Database& store) { older->copy_into(store); });
  }
  older.reset();
  return std::make_unique<Database>(folder, options);
}

// The new store is another copy (rule 8). It keeps the cluster's id, so that it founds no other.
Result<std::unique_ptr<Database>> replace_damaged(const DatabaseOptions& options,
                                                  const Identity& found, const Damage& damage) {
  const Path aside = set_aside(options.directory);
  const Result<std::shared_ptr<StoreFolder>> folder = StoreFolder::lock(options.directory);
  if (!folder) return folder.error();
  Database::make(*folder, options, new_identity(options, found.cluster_id), [](Database&) {});
  auto empty = std::make_unique<Database>(*folder, options);
  empty->findings().tell({.what = damage.what() + ("; the store is now " + aside.string()) +
                                  ", and this node waits to be refilled by one that is whole"});
  return empty;
}

}  // namespace

std::size_t DatabaseOptions::segment_bytes() const {
  constexpr std::size_t files_per_log = 32;
  return std::clamp(shards * log_bytes / files_per_log, std::size_t{64} << 10,
                    std::size_t{16} << 20);
}

Result<std::unique_ptr<Database>> Database::open(const DatabaseOptions& options) try {
  const Result<std::shared_ptr<StoreFolder>> folder = StoreFolder::lock(options.directory);
  if (!folder) return folder.error();
  std::optional<Identity> found;
  try {
    return open_locked(*folder, options, found);
  } catch (const Damage& damage) {
    if (options.can_be_refilled && found && !found->single_node) {
      return replace_damaged(options, *found, damage);
    }
    const bool is_older =
        StoreFolder::contents_of(options.directory) == StoreFolder::Holds::older_format;
    const Path data = std::filesystem::absolute(options.directory).parent_path().lexically_normal();
    return Error{Code::corrupt,
                 damage.what() + std::string("; nothing was changed. ") +
                     (is_older || !found ? "Move the data directory away, and restore a backup or "
                                           "let the cluster refill the node"
                                         : "To see what can be kept, run `tenure salvage --data " +
                                               data.string() + "`"),
                 std::string(store_is_damaged)};
  }
} catch (const std::runtime_error& failure) {
  return Error{Code::internal, "cannot open " + options.directory.string() + ": " + failure.what()};
}

void Database::make(const std::shared_ptr<StoreFolder>& folder, const DatabaseOptions& options,
                    const Identity& identity, const std::function<void(Database&)>& fill) {
  folder->begin();
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const NodeFile node{.format = format_version,
                      .identity = identity,
                      .purged_at = std::chrono::duration_cast<Millis>(now).count()};
  State::create({folder->path(), node.generation, options.cache_bytes}, identity.shards);
  std::ignore = NodeLog(folder->path(), identity.store, identity.shards, {0, options.sync});
  folder->write_node(node);
  Database store(folder, options);
  fill(store);
  store.close();
  folder->finish();
}

// All is read and checked before anything is written.
Database::Database(std::shared_ptr<StoreFolder> folder, DatabaseOptions options)
    : folder_(std::move(folder)),
      options_(std::move(options)),
      node_(StoreFolder::read_node(folder_->path())) {
  const Path& path = folder_->path();
  if (node_.format != format_version) throw DiskFailure("its format is newer; use a newer tenure");
  Replay replay(path, identity().store, State::inspect(state_home(), identity().shards));
  if (StoreFolder::contents_of(path) == StoreFolder::Holds::store) folder_->tidy(node_);
  log_ = std::make_unique<NodeLog>(path, replay,
                                   NodeLog::Options{options_.segment_bytes(), options_.sync});
  state_ = std::make_unique<State>(state_home(), identity().shards, findings_);
  replay.redo([&](const auto& task, std::uint64_t change) { state_->take(task, change); });
  state_->publish();
}

State::Home Database::state_home() {
  return {folder_->path(), node_.generation, options_.cache_bytes, [this](std::uint64_t next) {
            const std::scoped_lock lock(node_mutex_);
            node_.generation = next;
            folder_->write_node(node_);
          }};
}

void Database::renew_small_files() {
  const std::scoped_lock lock(node_mutex_);
  folder_->write_node(node_);
  log_->renew_mark();
}

void Database::close() {
  if (!failed_.exchange(true)) log_->close(state_->flush(true));
}

Database::~Database() {
  try {
    close();
  } catch (const std::exception&) {
    // To the next start this is a crash, which loses nothing.
    return;
  }
}

void Database::set_cluster_id(std::string id) {
  node_.identity.cluster_id = std::move(id);
  folder_->write_node(node_);
}

void Database::note_partial_restore() {
  ++node_.identity.partial_restores;
  folder_->write_node(node_);
}

Timestamp Database::purged_at() {
  const std::scoped_lock lock(node_mutex_);
  return node_.purged_at;
}

void Database::note_purge(Timestamp time) {
  const std::scoped_lock lock(node_mutex_);
  node_.purged_at = time;
  folder_->write_node(node_);
}

void Database::grow_into(std::string cluster_id) {
  node_.identity.single_node = false;
  set_cluster_id(std::move(cluster_id));
}

// A recovery gives the cluster a new id, and may have gone on without what such a store has.
std::vector<Path> Database::replaced_stores() const {
  if (identity().single_node) return {};
  std::vector<Path> stores = stores_set_aside(folder_->path());
  std::erase_if(stores, [this](const Path& store) {
    try {
      const Identity old = StoreFolder::read_node(store).identity;
      return old.single_node || old.cluster_id != identity().cluster_id;
    } catch (const Damage&) {
      return true;
    }
  });
  return stores;
}

replication::Lease Database::lease(ShardId shard) const {
  const Epoch epoch = log_->fence(shard);
  if (epoch == Epoch{0}) return {shard};
  const NodeName& self = identity().node;
  return {shard, {1}, {epoch, self, {{self, identity().store}}, {self}}};
}

auto Database::read(ShardId shard, std::string_view actor, const auto& reader) const {
  const std::shared_ptr<const Version> version = state_->version();
  try {
    return reader(*version, version->view(shard));
  } catch (const IndexDamage& damage) {
    findings_.note(version->view(shard), alarm_index, damage.what());
    throw;
  } catch (const Damage& damage) {
    findings_.note(version->view(shard), actor, damage.what());
    throw Damage("its stored data is damaged on node " + identity().node);
  }
}

std::optional<Seq> Database::seq_of(ShardId shard, const ActorKey& actor) const {
  return read(shard, actor, [&](const Version& version, const ShardView& /*view*/) {
    return version.header(shard, actor)->seq;
  });
}

std::optional<std::string> Database::get(ShardId shard, const ActorKey& actor,
                                         std::string_view row) const {
  return read(shard, actor, [&](const Version& version, const ShardView& view) {
    return view.get(actor, *version.header(shard, actor), row);
  });
}

void Database::scan(ShardId shard, const ActorKey& actor, std::string_view first,
                    std::string_view end, const RowVisitor& visit) const {
  // What the visitor throws is about whatever the visitor has read.
  std::exception_ptr thrown;
  const auto guarded = [&](std::string_view row, std::string_view value) {
    try {
      return visit(row, value);
    } catch (const Damage&) {
      thrown = std::current_exception();
      return false;
    }
  };
  read(shard, actor, [&](const Version& version, const ShardView& view) {
    view.scan(actor, *version.header(shard, actor), {std::string(first), std::string(end)},
              guarded);
  });
  if (thrown) std::rethrow_exception(thrown);
}

std::vector<ActorKey> Database::actors_with_prefix(ShardId shard, std::string_view prefix) const {
  // These first: one leaves them only once the state has it.
  const std::vector<ActorKey> newest = new_actors_.with_prefix(shard, prefix);
  std::set<ActorKey> all(newest.begin(), newest.end());
  read(shard, alarm_index, [&](const Version& /*version*/, const ShardView& view) {
    for (ActorKey& actor : view.actors_with_prefix(prefix)) all.insert(std::move(actor));
  });
  return {all.begin(), all.end()};
}

}  // namespace tenure::storage
