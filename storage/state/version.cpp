#include "storage/state/version.hpp"

#include <array>

#include "wire/record.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t most_kept_headers = 64;

std::array<std::string, 2> root_keys(ShardId shard) {
  std::array<std::string, 2> keys{"a", "z"};
  for (std::string& key : keys) append_number(key, shard.value, 2);
  return keys;
}

std::optional<ShardRoot> read_root_at(const PageSource& pages, const std::string& key,
                                      ShardId shard) try {
  const std::string stored = pages.get(key).value_or("");
  Result<ShardRoot> root = unpack<ShardRoot>(unsealed(stored, shard.value).value_or(""));
  return root ? std::optional(*std::move(root)) : std::nullopt;
} catch (const Damage&) {
  return std::nullopt;
}

}  // namespace

void write_root(PageSink& sink, ShardId shard, const ShardRoot& root) {
  std::string bytes = pack(root);
  seal(bytes, shard.value);
  for (const std::string& key : root_keys(shard)) sink.put(key, bytes);
}

std::shared_ptr<const ShardRoot> read_root(const PageSource& pages, ShardId shard) {
  std::shared_ptr<const ShardRoot> newest;
  for (const std::string& key : root_keys(shard)) {
    std::optional<ShardRoot> root = read_root_at(pages, key, shard);
    if (root && (!newest || root->changes > newest->changes)) {
      newest = std::make_shared<const ShardRoot>(*std::move(root));
    }
  }
  return newest;
}

Roots read_roots(const PageSource& pages, std::size_t shards, const Path& folder) {
  Roots roots;
  for (ShardId shard; shard.value < shards; shard = shard.next()) {
    if (roots.emplace_back(read_root(pages, shard))) continue;
    throw Damage("the state in " + folder.string() + " has lost the root of shard " +
                 std::to_string(shard.value) +
                 ", so its MANIFEST is cut short or damaged, or a table file is");
  }
  return roots;
}

std::shared_ptr<const ActorHeader> Version::header(ShardId shard, std::string_view actor) const {
  std::string key = page_keys::header(shard, actor);
  std::unique_lock lock(mutex_);
  if (const auto known = headers_.find(key); known != headers_.end()) return known->second;
  lock.unlock();
  auto read = std::make_shared<const ActorHeader>(view(shard).header(actor));
  lock.lock();
  if (headers_.size() >= most_kept_headers) headers_.clear();
  headers_.emplace(std::move(key), read);
  return read;
}

}  // namespace tenure::storage
