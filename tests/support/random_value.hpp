// Seeded random Values for property tests.
#pragma once

#include <random>

#include "wire/value.hpp"

namespace tenure::testing {

// Of every kind that both codecs keep exactly, which is all but binary.
Value random_value(std::mt19937_64& random, int depth);

}  // namespace tenure::testing
