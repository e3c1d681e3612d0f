#include "game/state/chunk_cache.hpp"

namespace tenure::game {
namespace {

// About what the bookkeeping of one chunk costs, so that absent and tiny chunks are bounded too.
constexpr std::size_t chunk_entry_bytes = 256;

}  // namespace

ChunkCache::Entries::iterator ChunkCache::known(std::string_view key) {
  const auto entry = entries_.find(key);
  invariant(entry != entries_.end(), "a chunk is loaded before it changes");
  return entry;
}

void ChunkCache::enlist(Entries::iterator entry) {
  entry->second.last_use = ++uses_;
  unchanged_.emplace_hint(unchanged_.end(), uses_, entry->first);
}

bool ChunkCache::use(std::string_view key) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return false;
  if (const auto last_use = entry->second.last_use; last_use && *last_use != uses_) {
    unchanged_.erase(*last_use);
    enlist(entry);
  }
  return true;
}

void ChunkCache::add(std::string_view key, std::size_t bytes) {
  const auto [entry, is_new] = entries_.emplace(key, Entry{.bytes = chunk_entry_bytes + bytes});
  invariant(is_new, "a chunk is loaded once");
  unchanged_bytes_ += entry->second.bytes;
  enlist(entry);
}

void ChunkCache::mark_changed(std::string_view key, std::size_t bytes) {
  Entry& entry = known(key)->second;
  (entry.last_use ? unchanged_bytes_ : changed_bytes_) -= entry.bytes;
  if (entry.last_use) unchanged_.erase(*entry.last_use);
  entry = {.bytes = chunk_entry_bytes + bytes};
  changed_bytes_ += entry.bytes;
}

void ChunkCache::mark_stored(std::string_view key) {
  const auto entry = known(key);
  if (entry->second.last_use) return;
  changed_bytes_ -= entry->second.bytes;
  unchanged_bytes_ += entry->second.bytes;
  enlist(entry);
}

std::optional<std::string> ChunkCache::evict(std::size_t budget) {
  if (unchanged_bytes_ <= budget) return std::nullopt;
  std::string key = std::move(unchanged_.extract(unchanged_.begin()).mapped());
  const auto entry = known(key);
  unchanged_bytes_ -= entry->second.bytes;
  entries_.erase(entry);
  return key;
}

}  // namespace tenure::game
