#include "storage/state/census.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "storage/state/shard_editor.hpp"

namespace tenure::storage {
namespace {

// Keys as numbers. Two that differ only beyond this many bytes count as one.
constexpr std::size_t key_number_bytes = 320;
using KeyNumber = boost::multiprecision::cpp_int;

KeyNumber number_of_key(std::string key) {
  key.resize(key_number_bytes);
  KeyNumber number;
  for (const char byte : key) number = number * 256 + static_cast<unsigned char>(byte);
  return number;
}

std::string key_of_number(const KeyNumber& number) {
  std::string key;
  export_bits(number, std::back_inserter(key), 8);
  return key.erase(key.find_last_not_of('\0') + 1);
}

// A seek that lands in a damaged block cannot say where that ends. So this seeks further and
// further ahead until one succeeds, and then halves the gap.
std::optional<std::string> first_readable_key(const RocksSnapshot& pages, const KeyRange& range) {
  std::optional<std::string> found;
  const auto can_seek = [&](const std::string& key) {
    try {
      found = key < range.end ? pages.first_key({key, range.end}) : std::nullopt;
      return true;
    } catch (const Damage&) {
      return false;
    }
  };
  if (can_seek(range.first)) return found;
  const KeyNumber end = number_of_key(range.end) + 1;
  KeyNumber bad = number_of_key(range.first);
  KeyNumber good = bad + 1;
  for (KeyNumber stride = 2; !can_seek(key_of_number(good)); stride *= 2) {
    bad = good;
    good = std::min<KeyNumber>(end, bad + stride);
  }
  while (good - bad > 1) {
    const KeyNumber middle = (bad + good) / 2;
    (can_seek(key_of_number(middle)) ? good : bad) = middle;
  }
  return found;
}

void find_headers(const Version& version, ShardId shard, const KeyRange& range, Census& census) {
  const ShardView view = version.view(shard);
  const std::string start = page_keys::shard(shard);
  KeyRange rest{start + std::max(range.first, page_keys::end_of(state_key(alarm_index))),
                start + range.end};
  const auto next_actor = [&]() -> std::optional<ActorKey> {
    const std::string key = first_readable_key(version.pages(), rest).value_or(start);
    const auto parts = split_state_key(std::string_view(key).substr(start.size()));
    return parts ? std::optional<ActorKey>(parts->actor) : std::nullopt;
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
