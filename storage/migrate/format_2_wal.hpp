// RocksDB drops what follows a bad record of its write-ahead log, and says nothing. This reads just
// enough of those files to tell.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tenure::storage {

// The sequence number of each batch whose start can be found. No checksum is checked.
std::vector<std::uint64_t> batches_in_wal(std::string_view file);

}  // namespace tenure::storage
