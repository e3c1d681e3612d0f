// Randomness from the operating system, for ids and seeds.
#pragma once

#include <cstdint>
#include <string>

namespace tenure {

std::uint64_t random_bits();

// 16 hexadecimal digits.
std::string to_hex(std::uint64_t bits);

}  // namespace tenure
