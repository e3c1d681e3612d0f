#include "cli/store/restore_worlds.hpp"

#include <iostream>

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/all.hpp"
#include "cli/store/settle_loans.hpp"
#include "cli/store/store_tools.hpp"

namespace tenure::cli {
namespace {

using Wanted = std::function<bool(const storage::ActorKey&)>;

// Throws if one of those that are wanted is damaged in the backup.
Replacements rows_in_backup(storage::BackupReader& reader, const Wanted& is_wanted) {
  Replacements found;
  storage::ActorKey last;
  bool wants_last = false;
  const auto take = [&](std::vector<storage::StateRow> rows) {
    for (storage::StateRow& row : rows) {
      const std::string_view key = storage::split_state_key(row.key).value().subject();
      if (key != last) wants_last = is_wanted(last = key);
      if (!wants_last) continue;
      if (row.lost != storage::StateRow::Lost::nothing) {
        throw std::runtime_error(actors::all_kinds().describe(key) + " is damaged in " +
                                 reader.name() + " too; use an older backup");
      }
      found[last].push_back(std::move(row));
    }
  };
  const auto read = read_backup(reader, "Reading", take);
  if (!read) throw std::runtime_error(read.error().message);
  return found;
}

bool belongs_to(const std::set<std::string>& worlds, const storage::ActorKey& key) {
  const auto actor = actors::ActorId::from_key(key);
  return worlds.contains(actor.partition) &&
         (actor.kind == actors::kinds::world || actors::all_kinds().lives_with_world(actor));
}

// Even a deleted actor leaves its counters, so only damage takes all of one.
bool has_vanished(const storage::Database& store, const storage::ActorKey& key) {
  const actors::KindSpec* kind = actors::all_kinds().kind(actors::ActorId::from_key(key).kind);
  return (kind == nullptr || !kind->may_store_nothing) &&
         store.state().version()->view(shard_in(store, key)).header(key).empty();
}

Result<Replacements> choose(const storage::Database& store, storage::BackupReader& reader,
                            const RestoreChoice& choice, std::set<storage::ActorKey> keys) {
  const std::set<std::string> worlds(choice.worlds.begin(), choice.worlds.end());
  for (const std::string& world : worlds) {
    const ShardId shard = actors::shard_of(world, store.identity().shards);
    for (const storage::ActorKey& key : store.actors_with_prefix(shard, "")) {
      if (belongs_to(worlds, key)) keys.insert(key);
    }
  }
  Replacements chosen = rows_in_backup(reader, [&](const storage::ActorKey& key) {
    return keys.contains(key) || belongs_to(worlds, key) ||
           (choice.damaged && has_vanished(store, key));
  });
  for (const std::string& world : worlds) {
    if (chosen.contains(actors::world_actor(world).key())) continue;
    return Error{Code::world_not_found, reader.name() + " has no world " + quote(world)};
  }
  for (const storage::ActorKey& key : keys) chosen[key];
  return chosen;
}

BackupRows rereading(const std::filesystem::path& file) {
  return [file](const std::set<storage::ActorKey>& wanted) {
    if (file == "-") {
      throw std::runtime_error(
          "the players of those worlds need the backup read again; give a file");
    }
    Result<storage::BackupReader> reader = storage::BackupReader::open(file);
    if (!reader) throw std::runtime_error(reader.error().message);
    return rows_in_backup(*reader,
                          [&](const storage::ActorKey& key) { return wanted.contains(key); });
  };
}

}  // namespace

Status restore_worlds(const StoppedCluster& cluster, const std::filesystem::path& file,
                      const RestoreChoice& choice) {
  if (!cluster.is_single_node()) {
    return Error{Code::bad_request,
                 "--world and --damaged are for a single node; a cluster mends a damaged world "
                 "from its other copies"};
  }
  const config::Node& node = cluster.own_nodes().front();
  if (!has_store(node)) {
    return Error{Code::bad_request,
                 node.data.string() + " holds no data; restore the whole backup instead"};
  }
  Result<storage::BackupReader> reader = storage::BackupReader::open(file);
  if (!reader) return reader.error();
  const auto store = cluster.open_store(node, node.data / "store");
  if (!store) return store.error();
  apply_log(**store);
  const DamagedActors damaged = choice.damaged ? damaged_actors(**store) : DamagedActors();
  if (damaged.unusable.contains(storage::ActorKey(storage::alarm_index))) {
    return Error{Code::corrupt, "a shard's index is damaged; run `tenure salvage` first"};
  }
  const Result<Replacements> chosen = choose(**store, *reader, choice, damaged.unusable);
  if (!chosen) return chosen.error();
  if (!chosen->empty()) (*store)->note_partial_restore();
  replace_actors(**store, *chosen, settle_loans(**store, *chosen, rereading(file)));
  for (const storage::ActorKey& key : damaged.in_history) {
    if (chosen->contains(key)) continue;
    std::cout << "Left " << actors::all_kinds().describe(key)
              << " as it is: only its history is damaged. --world would take it back.\n";
  }
  for (const auto& [key, rows] : *chosen) {
    std::cout << (rows.empty() ? "Emptied " : "Restored ") << actors::all_kinds().describe(key)
              << (rows.empty() ? ", which the backup does not have"
                               : " as of " + utc_time(reader->header().taken_at))
              << ".\n";
  }
  std::cout << (chosen->empty() && damaged.in_history.empty() ? "Nothing is damaged.\n"
                                                              : "Start the node.\n");
  return {};
}

}  // namespace tenure::cli
