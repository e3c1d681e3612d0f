#include "cli/restore_worlds.hpp"

#include <iostream>

#include "actors/addresses.hpp"
#include "actors/runtime/actor_name.hpp"
#include "actors/world/tombstone.hpp"
#include "cli/replace_actors.hpp"
#include "cli/store_tools.hpp"

namespace tenure::cli {
namespace {

// What is taken from the backup. It starts with the actors that the store has.
class Selection {
 public:
  Selection(const storage::Database& store, const RestoreChoice& choice,
            const std::set<storage::ActorKey>& damaged)
      : named_(choice.worlds.begin(), choice.worlds.end()) {
    std::set<std::string> worlds = named_;
    for (const storage::ActorKey& key : damaged) {
      actors[key];
      const auto actor = actors::ActorId::from_key(key);
      if (actor.kind == actors::ActorKind::world) worlds.insert(actor.partition);
    }
    for (const std::string& world : named_) {
      const ShardId shard = actors::shard_of(world, store.identity().shards);
      for (const storage::ActorKey& key : store.actors_with_prefix(shard, "")) {
        if (is_named(key)) actors[key];
      }
    }
    for (const storage::ActorKey& key : profiles_lent_to(store, worlds)) lent[key];
  }

  void take(storage::StateRow row) {
    const storage::ActorKey key(storage::split_state_key(row.key).value().subject());
    Replacements& into = is_named(key) || actors.contains(key) ? actors : lent;
    if (&into == &lent && !lent.contains(key)) return;
    if (row.lost != storage::StateRow::Lost::nothing) {
      if (&into == &actors) unusable_ = key;
      return;
    }
    into[key].push_back(std::move(row));
  }

  Status check(const std::string& backup) const {
    if (unusable_) {
      return Error{Code::corrupt, actors::describe_actor(*unusable_) + " is damaged in " + backup +
                                      " too; use an older backup"};
    }
    for (const std::string& world : named_) {
      const auto found = actors.find(actors::world_actor(world).key());
      if (found != actors.end() && !found->second.empty()) continue;
      return Error{Code::world_not_found, backup + " has no world " + quote(world)};
    }
    return {};
  }

  Replacements actors;
  Replacements lent;

 private:
  bool is_named(const storage::ActorKey& key) const {
    const auto actor = actors::ActorId::from_key(key);
    return named_.contains(actor.partition) &&
           (actor.kind == actors::ActorKind::world || actors::lives_beside_world(actor));
  }

  std::set<std::string> named_;
  std::optional<storage::ActorKey> unusable_;
};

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
  const std::set<storage::ActorKey> damaged =
      choice.damaged ? damaged_actors(**store) : std::set<storage::ActorKey>();
  if (damaged.contains(storage::ActorKey(storage::alarm_index))) {
    return Error{Code::corrupt, "a shard's index is damaged; run `tenure salvage` first"};
  }
  Selection selection(**store, choice, damaged);
  const Result<std::set<storage::ActorKey>> read =
      read_backup(*reader, "Reading", [&](std::vector<storage::StateRow> rows) {
        for (storage::StateRow& row : rows) selection.take(std::move(row));
      });
  if (!read) return read.error();
  if (Status usable = selection.check(reader->name()); !usable) return usable;
  replace_actors(**store, selection.actors, selection.lent);
  for (const auto& [key, rows] : selection.actors) {
    std::cout << (rows.empty() ? "Emptied " : "Restored ") << actors::describe_actor(key)
              << (rows.empty() ? ", which the backup does not have"
                               : " as of " + utc_time(reader->header().taken_at))
              << ".\n";
  }
  std::cout << (selection.actors.empty() ? "Nothing is damaged.\n" : "Start the node.\n");
  return {};
}

}  // namespace tenure::cli
