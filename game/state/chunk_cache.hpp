// ChunkCache: which of a world's chunks are known in memory, and which to forget first. The values
// are in the Tree. A chunk known to be absent has an entry too.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "wire/error.hpp"

namespace tenure::game {

// Gives a stored chunk's MessagePack, or nothing if there is no such chunk.
using ChunkLoader = std::function<Result<std::optional<std::string>>(std::string_view key)>;

// Each operation takes time logarithmic in the number of chunks known.
class ChunkCache {
 public:
  // Whether it is known. If so, it becomes the most recently used.
  bool use(std::string_view key);
  // A chunk as it is stored.
  void add(std::string_view key, std::size_t bytes);
  // Each needs a known chunk. A changed one is not evicted until it is stored.
  void mark_changed(std::string_view key, std::size_t bytes);
  void mark_stored(std::string_view key);
  // Forgets and names the least recently used unchanged chunk, if those weigh over `budget`.
  std::optional<std::string> evict(std::size_t budget);

  std::size_t changed_bytes() const { return changed_bytes_; }

 private:
  struct Entry {
    std::size_t bytes = 0;
    // Its key in `unchanged_`. Absent if the chunk is changed.
    std::optional<std::uint64_t> last_use;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  Entries::iterator known(std::string_view key);
  void enlist(Entries::iterator entry);

  Entries entries_;
  std::map<std::uint64_t, std::string> unchanged_;
  std::uint64_t uses_ = 0;
  std::size_t unchanged_bytes_ = 0;
  std::size_t changed_bytes_ = 0;
};

}  // namespace tenure::game
