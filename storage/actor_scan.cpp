#include "storage/actor_scan.hpp"

#include "storage/layout.hpp"
#include "storage/rocks.hpp"

namespace tenure::storage {

// Actors sort by the length of their keys first, so each length is searched on its own.
std::vector<ActorKey> actors_with_prefix(const Database& database, ShardId shard,
                                         std::string_view prefix) {
  const Rocks& rocks = database.rocks();
  const std::string start = shard_prefix(shard);
  const std::string end = shard_prefix(shard.next());
  const auto first_actor_from = [&](const std::string& from) {
    std::optional<ActorKey> actor;
    rocks.scan(rocks.state, from, end, [&](std::string_view key, std::string_view /*value*/) {
      key.remove_prefix(start.size());
      actor = key.substr(2, read_number(key.substr(0, 2)));
      return false;
    });
    return actor;
  };

  std::vector<ActorKey> found;
  constexpr std::size_t longest = 0xFFFF;
  for (std::size_t size = prefix.size(); size <= longest;) {
    std::string from = start;
    append_number(from, size, 2);
    std::optional<ActorKey> actor = first_actor_from(from.append(prefix));
    while (actor && actor->size() == size && actor->starts_with(prefix)) {
      found.push_back(*actor);
      // Past its rows, whose names start with a letter.
      actor = first_actor_from(actor_prefix(shard, *actor) + '\xFF');
    }
    if (!actor) break;
    size = std::max(size + 1, actor->size());
  }
  return found;
}

}  // namespace tenure::storage
