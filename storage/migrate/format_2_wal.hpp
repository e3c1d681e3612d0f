// The framing of RocksDB's write-ahead log and MANIFEST. RocksDB stops at a bad record of either
// and says nothing, so a migration looks for itself at what comes after.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tenure::storage {

struct WalOutline {
  // The first 8 bytes of each record that can be found. In a log they are its sequence number.
  std::vector<std::uint64_t> batches;
  // The file ends where a record does.
  bool ends_whole = false;
};

// Past damage, it goes on at the next fragment whose checksum holds.
WalOutline outline_of_wal(std::string_view file);

}  // namespace tenure::storage
