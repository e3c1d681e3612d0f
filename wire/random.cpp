#include "wire/random.hpp"

#include <unistd.h>

#include "wire/error.hpp"

namespace tenure {

std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  invariant(getentropy(&bits, sizeof bits) == 0, "the system gives random bytes");
  return bits;
}

std::string to_hex(std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (int shift = 60; shift >= 0; shift -= 4) text += digits[(bits >> shift) & 0xfU];
  return text;
}

}  // namespace tenure
