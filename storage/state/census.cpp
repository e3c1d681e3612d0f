#include "storage/state/census.hpp"

#include "storage/state/shard_editor.hpp"

namespace tenure::storage {
namespace {

// A seek that meets a damaged block cannot say what follows it, so the search ends there.
void find_headers(const Version& version, ShardId shard, const KeyRange& range, Census& census) {
  const ShardView view = version.view(shard);
  const std::string start = page_keys::shard(shard);
  KeyRange rest{start + std::max(range.first, page_keys::end_of(state_key(alarm_index))),
                start + range.end};
  const auto next_actor = [&]() -> std::optional<ActorKey> {
    try {
      const std::string key = version.pages().first_key(rest).value_or(start);
      const auto parts = split_state_key(std::string_view(key).substr(start.size()));
      return parts ? std::optional<ActorKey>(parts->actor) : std::nullopt;
    } catch (const Damage&) {
      return std::nullopt;
    }
  };
  while (const std::optional<ActorKey> actor = next_actor()) {
    try {
      const std::optional<SealedHeader> stored = view.stored_header(*actor, std::nullopt);
      if (stored) census.actors.emplace(state_key(*actor), stored->hash);
    } catch (const Damage&) {
      census.actors.emplace(state_key(*actor), std::nullopt);
    }
    rest.first = page_keys::end_of(page_keys::header(shard, *actor));
  }
}

std::vector<std::string> alarms_of(const ShardView& view, std::string_view actor,
                                   std::uint64_t hash) try {
  return view.stored_header(actor, hash).value().header.alarms;
} catch (const Damage&) {
  return {};
}

}  // namespace

Census::Census(const Version& version, ShardId shard) {
  const ShardView view = version.view(shard);
  const auto take = [&](std::string_view key, std::string_view hash) {
    actors.insert_or_assign(std::string(key), read_number(hash));
    return true;
  };
  view.directory().walk(all_actors(), take, [&](const KeyRange& lost) {
    find_headers(version, shard, lost, *this);
    return true;
  });
  std::uint64_t digest = 0;
  for (const auto& [key, hash] : actors) digest += hash.value_or(0);
  is_complete = actors.size() == view.root->actors && digest == view.root->digest &&
                std::ranges::all_of(actors, [](const auto& actor) { return !!actor.second; });
}

std::optional<ShardRoot> mend_indexes(const Version& version, ShardId shard, PageSink& sink) {
  const Census census(version, shard);
  if (!census.is_complete) return std::nullopt;
  const ShardView view = version.view(shard);
  std::deque<std::string> kept;
  RowChanges directory;
  RowChanges alarms;
  for (const auto& [key, hash] : census.actors) {
    append_number(kept.emplace_back(), *hash);
    directory.set(key, kept.back());
    const std::string actor = key.substr(actor_length_bytes);
    for (const std::string& due : alarms_of(view, actor, *hash)) {
      alarms.set(kept.emplace_back(due + actor), "");
    }
  }
  const std::string indexes = page_keys::header(shard, alarm_index);
  sink.erase_range(indexes, page_keys::end_of(indexes));
  ShardRoot root = *view.root;
  const auto write = [&](Tree& tree, std::string key, RowChanges& rows) {
    tree = {};
    TreeEditor(*view.pages, sink, std::move(key), root.next_page, index_page_sizes)
        .edit(tree, {}, rows.sorted());
  };
  write(root.directory, page_keys::directory(shard), directory);
  write(root.alarms, page_keys::alarms(shard), alarms);
  return root;
}

}  // namespace tenure::storage
