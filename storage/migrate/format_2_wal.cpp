#include "storage/migrate/format_2_wal.hpp"

#include <string>

#include "storage/layout.hpp"

namespace tenure::storage {

// A file is blocks of 32 KiB, and a block is fragments: a checksum (4 bytes), a length (2), a type
// (1) and that many bytes. Types 1 and 2 start a batch, whose first 8 bytes are its sequence
// number.
std::vector<std::uint64_t> batches_in_wal(std::string_view file) {
  constexpr std::size_t block_bytes = 32768;
  constexpr std::size_t head_bytes = 7;
  const auto little_endian = [](std::string_view bytes) {
    return read_number(std::string(bytes.rbegin(), bytes.rend()));
  };
  std::vector<std::uint64_t> batches;
  for (std::size_t start = 0; start < file.size(); start += block_bytes) {
    for (std::string_view rest = file.substr(start, block_bytes); rest.size() >= head_bytes;) {
      const std::size_t length = little_endian(rest.substr(4, 2));
      const char type = rest[head_bytes - 1];
      if (type < 1 || type > 4 || length > rest.size() - head_bytes) break;
      if (type <= 2 && length >= 8) batches.push_back(little_endian(rest.substr(head_bytes, 8)));
      rest.remove_prefix(head_bytes + length);
    }
  }
  return batches;
}

}  // namespace tenure::storage
