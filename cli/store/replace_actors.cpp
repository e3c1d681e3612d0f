#include "cli/store/replace_actors.hpp"

#include "actors/durable/base_row.hpp"
#include "actors/durable/disposal.hpp"
#include "actors/durable/rows/journal.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/world/tombstone.hpp"
#include "actors/protocol/clocks.hpp"
#include "storage/disk/disk_writer.hpp"
#include "wire/record.hpp"

namespace tenure::cli {
namespace {

using actors::Table;
using storage::Write;

storage::Commit replacement(const storage::ActorKey& actor,
                            const std::vector<storage::StateRow>& rows) {
  storage::Commit commit{.actor = actor, .writes = {{Write::Kind::reset}}};
  for (const storage::StateRow& row : rows) {
    const storage::StateKey key = storage::split_state_key(row.key).value();
    if (key.actor == storage::alarm_index) {
      commit.writes.push_back(
          {Write::Kind::set_alarm, std::string(key.row.substr(0, storage::due_time_bytes))});
    } else if (key.row.empty()) {
      commit.seq = *unpack<Seq>(row.value);
    } else {
      commit.writes.push_back({Write::Kind::put, std::string(key.row), row.value});
    }
  }
  auto base = record_in<actors::BaseRow>(row_among(rows, actors::row_in(Table::base, "")));
  base.skip_letters(actors::wall_now());
  actors::RowWrites renewed;
  renewed.set(Table::base, "", pack(base));
  commit.writes.push_back(renewed.take().front());
  return commit;
}

// An emptied world is deleted, so that its lobby forgets it and the actors beside it go too.
storage::Commit emptying(const storage::Database& store, const storage::ActorKey& key) {
  const auto actor = actors::ActorId::from_key(key);
  if (actor.kind != actors::kinds::world) return replacement(key, {});
  std::vector<std::string> games;
  const std::string lobbies(1, static_cast<char>(actors::kinds::lobby));
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    for (const storage::ActorKey& lobby : store.actors_with_prefix(shard, lobbies)) {
      games.push_back(actors::ActorId::from_key(lobby).partition);
    }
  }
  return actors::reset_commit(key, actors::remains_of_world(actor.partition, games),
                              actors::wall_now());
}

// Its steps from the last snapshot on are all that a world needs of its log.
bool is_only_history(const storage::Database& store, const storage::StateKey& lost,
                     std::string_view end) try {
  if (!lost.actor.starts_with(static_cast<char>(actors::kinds::world))) return false;
  const actors::Rows rows(store, shard_in(store, lost.actor), storage::ActorKey(lost.actor));
  const std::string history = actors::row_in(Table::history, "");
  const std::string needed =
      actors::row_in(Table::log, actors::numbered(actors::Journal::first_unfolded(rows).value));
  // The end of a range is just after its last row.
  return (lost.row.starts_with(history) && end.starts_with(history)) ||
         (lost.row.starts_with(static_cast<char>(Table::log)) && end <= needed);
} catch (const storage::Damage&) {
  return false;
}

}  // namespace

ShardId shard_in(const storage::Database& store, std::string_view actor) {
  return actors::shard_of(actors::ActorId::from_key(actor).partition, store.identity().shards);
}

std::optional<std::string_view> row_among(const std::vector<storage::StateRow>& rows,
                                          const std::string& name) {
  for (const storage::StateRow& row : rows) {
    const storage::StateKey key = storage::split_state_key(row.key).value();
    if (key.row == name && key.actor != storage::alarm_index) {
      return or_damage(actors::unseal(name, row.value));
    }
  }
  return std::nullopt;
}

void apply_log(storage::Database& store) {
  std::vector<replication::DiskTask> tasks;
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    std::vector<replication::Entry> tail = store.load(shard).tail;
    if (!tail.empty()) tasks.push_back({0, shard, replication::Apply{std::move(tail)}});
  }
  storage::DiskWriter(store).run(tasks);
}

DamagedActors damaged_actors(const storage::Database& store) {
  DamagedActors damaged;
  const auto note = [&](std::string_view key, std::string_view end, storage::StateRow::Lost lost) {
    if (lost == storage::StateRow::Lost::actors) damaged.unusable.emplace(storage::alarm_index);
    if (lost != storage::StateRow::Lost::rows) return true;
    const storage::StateKey parts = storage::split_state_key(key).value();
    (is_only_history(store, parts, end) ? damaged.in_history : damaged.unusable)
        .emplace(parts.actor);
    return true;
  };
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    store.state().version()->uncached_view(shard).walk("", note);
  }
  return damaged;
}

void replace_actors(storage::Database& store, const Replacements& actors,
                    std::vector<storage::Commit> then) {
  std::map<ShardId, std::vector<storage::Commit>> commits;
  for (const auto& [actor, rows] : actors) {
    commits[shard_in(store, actor)].push_back(rows.empty() ? emptying(store, actor)
                                                           : replacement(actor, rows));
  }
  for (storage::Commit& commit : then) {
    commits[shard_in(store, commit.actor)].push_back(std::move(commit));
  }
  std::vector<replication::DiskTask> tasks;
  for (auto& [shard, own] : commits) {
    const replication::StoredShard log = store.load(shard);
    replication::Position position{log.fence.next(), log.last().index};
    std::vector<replication::Entry> entries;
    for (storage::Commit& commit : own) {
      commit.epoch = position.epoch;
      ++position.index;
      entries.push_back({position, std::make_shared<const std::string>(pack(commit))});
    }
    tasks.push_back({0, shard, replication::SetFence{position.epoch}});
    tasks.push_back({0, shard, replication::WriteEntries{entries}});
    tasks.push_back({0, shard, replication::Apply{entries}});
    // A whole world may be too large an entry to send, if this node grows into a cluster.
    tasks.push_back({0, shard, replication::Trim{position}});
  }
  storage::DiskWriter(store).run(tasks);
}

}  // namespace tenure::cli
