#include "storage/migrate/format_2_wal.hpp"

#include <bit>
#include <boost/crc.hpp>
#include <string>

#include "storage/layout.hpp"

namespace tenure::storage {
namespace {

// A file is blocks of 32 KiB, and a block is fragments: a checksum (4 bytes), a length (2), a type
// (1) and that many bytes. Types 1 and 2 start a record, and 1 and 4 end one.
constexpr std::size_t wal_block_bytes = 32768;
constexpr std::size_t fragment_head_bytes = 7;

std::uint64_t little_endian(std::string_view bytes) {
  return read_number(std::string(bytes.rbegin(), bytes.rend()));
}

// The type and the bytes of the fragment that `block` starts with. Empty if it is not whole.
std::string_view fragment_at(std::string_view block) {
  constexpr std::uint32_t crc_mask = 0xa282ead8;
  if (block.size() < fragment_head_bytes) return {};
  const std::string_view rest = block.substr(fragment_head_bytes - 1);
  if (rest.front() < 1 || rest.front() > 4) return {};
  const std::size_t size = 1 + little_endian(block.substr(4, 2));
  if (size > rest.size()) return {};
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc32c;
  crc32c.process_bytes(rest.data(), size);
  const std::uint32_t masked = std::rotr<std::uint32_t>(crc32c.checksum(), 15) + crc_mask;
  return masked == little_endian(block.substr(0, 4)) ? rest.substr(0, size) : std::string_view();
}

}  // namespace

WalOutline outline_of_wal(std::string_view file) {
  WalOutline outline;
  for (std::size_t at = 0; at < file.size();) {
    const std::string_view fragment =
        fragment_at(file.substr(at, wal_block_bytes - (at % wal_block_bytes)));
    at += fragment.empty() ? 1 : fragment_head_bytes - 1 + fragment.size();
    outline.ends_whole = fragment.starts_with('\1') || fragment.starts_with('\4');
    if (fragment.size() > sizeof(std::uint64_t) && fragment.front() <= 2) {
      outline.batches.push_back(little_endian(fragment.substr(1, sizeof(std::uint64_t))));
    }
  }
  return outline;
}

}  // namespace tenure::storage
