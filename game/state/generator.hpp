// A world's random numbers: the key stream of ChaCha20 (RFC 8439). No number of draws tells
// anything of the others. Stored worlds hold a key and a count of draws, so it never changes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::game {

class Generator {
 public:
  static constexpr std::size_t key_bytes = 32;
  // What a view draws is shown and then undone, so it must not be what the next command draws.
  enum class Stream : std::uint8_t { kept, undone };

  // The same seed gives the same key. With none it comes from the system.
  static std::string make_key(std::optional<std::uint64_t> seed);

  Generator(std::string_view key, Stream stream, std::uint64_t drawn);

  std::uint64_t next();
  std::uint64_t drawn() const { return drawn_; }

 private:
  using Block = std::array<std::uint32_t, 16>;

  void make_block();

  Block input_;
  Block block_{};
  bool has_block_ = false;
  std::uint64_t drawn_;
};

}  // namespace tenure::game
