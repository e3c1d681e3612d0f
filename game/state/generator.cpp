// Written out here so that a game's library needs to link nothing but the game API. A test compares
// it with OpenSSL's.
#include "game/state/generator.hpp"

#include <bit>
#include <cstring>

#include "wire/error.hpp"
#include "wire/random.hpp"

namespace tenure::game {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t draws_in_block = 8;

void quarter_round(std::uint32_t& a, std::uint32_t& b, std::uint32_t& c, std::uint32_t& d) {
  d = std::rotl(d ^ (a += b), 16);
  b = std::rotl(b ^ (c += d), 12);
  d = std::rotl(d ^ (a += b), 8);
  b = std::rotl(b ^ (c += d), 7);
}

}  // namespace

std::string Generator::make_key(std::optional<std::uint64_t> seed) {
  std::string key(key_bytes, '\0');
  for (std::size_t at = 0; at < key_bytes; at += sizeof(std::uint64_t)) {
    const std::uint64_t bits = seed ? *seed : random_bits();
    std::memcpy(&key[at], &bits, sizeof bits);
  }
  return key;
}

// The words are four constants, the key, the block's number in two, and the stream.
Generator::Generator(std::string_view key, Stream stream, std::uint64_t drawn)
    : input_{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, drawn_(drawn) {
  invariant(key.size() == key_bytes, "a generator's key has its size");
  std::memcpy(&input_[4], key.data(), key_bytes);
  input_[14] = static_cast<std::uint32_t>(stream);
}

void Generator::make_block() {
  const std::uint64_t number = drawn_ / draws_in_block;
  std::memcpy(&input_[12], &number, sizeof number);
  Block& x = block_ = input_;
  for (int round = 0; round < 20; round += 2) {
    for (std::size_t i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (std::size_t i = 0; i < 4; ++i) {
      quarter_round(x[i], x[4 + ((i + 1) % 4)], x[8 + ((i + 2) % 4)], x[12 + ((i + 3) % 4)]);
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += input_[i];
  has_block_ = true;
}

std::uint64_t Generator::next() {
  if (!has_block_ || drawn_ % draws_in_block == 0) make_block();
  std::uint64_t bits = 0;
  std::memcpy(&bits, &block_[2 * (drawn_++ % draws_in_block)], sizeof bits);
  return bits;
}

}  // namespace tenure::game
