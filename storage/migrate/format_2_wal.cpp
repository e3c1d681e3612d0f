#include "storage/migrate/format_2_wal.hpp"

#include <string>

#include "storage/layout.hpp"

namespace tenure::storage {

// A file is blocks of 32 KiB, and a block is fragments: a checksum (4 bytes), a length (2), a type
// (1) and that many bytes. Types 1 and 2 start a record, and 1 and 4 end one.
WalOutline outline_of_wal(std::string_view file) {
  constexpr std::size_t block_bytes = 32768;
  constexpr std::size_t head_bytes = 7;
  const auto little_endian = [](std::string_view bytes) {
    return read_number(std::string(bytes.rbegin(), bytes.rend()));
  };
  WalOutline outline;
  for (std::size_t start = 0; start < file.size(); start += block_bytes) {
    std::string_view rest = file.substr(start, block_bytes);
    char last_type = 0;
    while (rest.size() >= head_bytes) {
      const std::size_t length = little_endian(rest.substr(4, 2));
      const char type = rest[head_bytes - 1];
      if (type < 1 || type > 4 || length > rest.size() - head_bytes) break;
      if (type <= 2 && length >= 8) {
        outline.batches.push_back(little_endian(rest.substr(head_bytes, 8)));
      }
      rest.remove_prefix(head_bytes + length);
      last_type = type;
    }
    outline.ends_whole = rest.empty() && (last_type == 1 || last_type == 4);
  }
  return outline;
}

}  // namespace tenure::storage
