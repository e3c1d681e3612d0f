#include "cli/replace_actors.hpp"

#include "actors/profile/profile.hpp"
#include "actors/runtime/base_row.hpp"
#include "actors/runtime/clocks.hpp"
#include "actors/runtime/disposal.hpp"
#include "actors/world/tombstone.hpp"
#include "game/profile.hpp"
#include "storage/disk_writer.hpp"
#include "wire/record.hpp"

namespace tenure::cli {
namespace {

using actors::Table;
using storage::Write;

ShardId shard_in(const storage::Database& store, std::string_view actor) {
  return actors::shard_of(actors::ActorId::from_key(actor).partition, store.identity().shards);
}

// Its default if the row is not there.
template <class T>
T row_among(const std::vector<storage::StateRow>& rows, const std::string& name) {
  for (const storage::StateRow& row : rows) {
    if (storage::split_state_key(row.key).value().row != name) continue;
    const Result<std::string_view> value = actors::unseal(name, row.value);
    const Result<T> read = value ? unpack<T>(*value) : value.error();
    if (!read) throw storage::Damage(read.error().message);
    return *read;
  }
  return {};
}

std::string profile_row() {
  return actors::row_in(Table::snapshot, actors::profile_state_row);
}

game::Profile::State stored_profile(const storage::Database& store, const storage::ActorKey& key) {
  const std::optional<std::string> value = store.get(shard_in(store, key), key, profile_row());
  if (!value) return {};
  return row_among<game::Profile::State>({{storage::state_key(key) + profile_row(), *value}},
                                         profile_row());
}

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
  auto base = row_among<actors::BaseRow>(rows, actors::row_in(Table::base, ""));
  base.skip_letters(actors::wall_now());
  actors::RowWrites renewed;
  renewed.set(Table::base, "", pack(base));
  commit.writes.push_back(renewed.take().front());
  return commit;
}

// An emptied world is deleted, so that its lobby forgets it and the actors beside it go too.
storage::Commit emptying(const storage::Database& store, const storage::ActorKey& key) {
  const auto actor = actors::ActorId::from_key(key);
  if (actor.kind != actors::ActorKind::world) return replacement(key, {});
  std::vector<std::string> games;
  const std::string lobbies(1, static_cast<char>(actors::ActorKind::lobby));
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    for (const storage::ActorKey& lobby : store.actors_with_prefix(shard, lobbies)) {
      games.push_back(actors::ActorId::from_key(lobby).partition);
    }
  }
  return actors::reset_commit(key, actors::remains_of_world(actor.partition, games),
                              actors::wall_now());
}

// A world that does not know of a loan never returns it, and the player could not play again.
std::optional<storage::Commit> undone_loan(const storage::Database& store,
                                           const storage::ActorKey& profile,
                                           const std::vector<storage::StateRow>& earlier) {
  const game::Profile::State now = stored_profile(store, profile);
  const auto then = row_among<game::Profile::State>(earlier, profile_row());
  if (then.loan == now.loan && then.lent_to == now.lent_to) return std::nullopt;
  game::Profile::State returned;
  returned.data = then.data;
  returned.loan = now.loan;
  actors::RowWrites rows;
  rows.set(Table::snapshot, actors::profile_state_row, pack(returned));
  const std::optional<Seq> seq = store.seq_of(shard_in(store, profile), profile);
  return storage::Commit{profile, {}, seq, seq, rows.take()};
}

}  // namespace

void apply_log(storage::Database& store) {
  std::vector<replication::DiskTask> tasks;
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    std::vector<replication::Entry> tail = store.load(shard).tail;
    if (!tail.empty()) tasks.push_back({0, shard, replication::Apply{std::move(tail)}});
  }
  storage::DiskWriter(store).run(tasks);
}

std::set<storage::ActorKey> damaged_actors(const storage::Database& store) {
  std::set<storage::ActorKey> damaged;
  for (ShardId shard; shard.value < store.identity().shards; shard = shard.next()) {
    storage::check_shard(store.state().version()->uncached_view(shard), store.findings(),
                         [](std::size_t /*bytes*/) { return true; });
  }
  for (auto& [shard, actors] : store.findings().all()) damaged.merge(actors);
  return damaged;
}

std::set<storage::ActorKey> profiles_lent_to(const storage::Database& store,
                                             const std::set<std::string>& worlds) {
  std::set<storage::ActorKey> lent;
  const std::string profiles(1, static_cast<char>(actors::ActorKind::profile));
  for (ShardId shard; !worlds.empty() && shard.value < store.identity().shards;
       shard = shard.next()) {
    for (const storage::ActorKey& key : store.actors_with_prefix(shard, profiles)) {
      try {
        if (worlds.contains(stored_profile(store, key).lent_to.value_or(""))) lent.insert(key);
      } catch (const storage::Damage&) {
        continue;
      }
    }
  }
  return lent;
}

void replace_actors(storage::Database& store, const Replacements& actors,
                    const Replacements& lent) {
  std::map<ShardId, std::vector<storage::Commit>> commits;
  for (const auto& [actor, rows] : actors) {
    commits[shard_in(store, actor)].push_back(rows.empty() ? emptying(store, actor)
                                                           : replacement(actor, rows));
  }
  for (const auto& [profile, rows] : lent) {
    if (actors.contains(profile)) continue;
    if (auto commit = undone_loan(store, profile, rows)) {
      commits[shard_in(store, profile)].push_back(*std::move(commit));
    }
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
