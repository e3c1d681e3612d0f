// What a chaos run shares with the library that it preloads into each node: a folder, which the
// environment names. Its file `condition` holds one DiskCondition, and `stalls` grows by a byte for
// each sync that has had to wait. Each other file holds the Unsynced of one file of the store, and
// is named after its inode, so that it follows a rename.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

namespace tenure::chaos {

inline constexpr const char* disk_variable = "CHAOS_DISK";
// The store's folder, as a path with no link in it.
inline constexpr const char* store_variable = "CHAOS_STORE";
inline constexpr const char* condition_file = "condition";
inline constexpr const char* stalls_file = "stalls";

// The only file in which the store overwrites bytes that are not zeros.
inline constexpr std::string_view mark_file = "SYNCED";

enum class DiskCondition : char {
  sound = 's',
  // Syncs wait.
  stalled = 'w',
  // Only those of table files wait, or only those of the MANIFEST.
  tables_stalled = 't',
  manifest_stalled = 'm',
  // Syncs fail with EIO.
  failing = 'e',
  // Writes fail with ENOSPC.
  full = 'f',
};

// What has been done to a file since its last sync.
struct Unsynced {
  // Negative if nothing has.
  std::int64_t synced_size = -1;
  // The lowest offset.
  std::int64_t written_from = std::numeric_limits<std::int64_t>::max();
  // Only of the mark.
  std::array<char, 64> synced_bytes{};
};

}  // namespace tenure::chaos
