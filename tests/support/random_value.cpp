#include "tests/support/random_value.hpp"

#include <array>
#include <cmath>

namespace tenure::testing {
namespace {

std::string random_text(std::mt19937_64& random) {
  constexpr auto pieces = std::to_array<std::string_view>(
      {"a", "b", "/", "~", "\"", "\\", "\n", std::string_view("\0", 1), "é", "😀", "0"});
  std::string text;
  for (auto left = random() % 4; left > 0; --left) text += pieces.at(random() % pieces.size());
  return text;
}

}  // namespace

Value random_value(std::mt19937_64& random, int depth) {
  switch (random() % (depth > 0 ? 10 : 6)) {
    case 0:
      return {};
    case 1:
      return random() % 2 == 0;
    case 2: {
      const auto bits = static_cast<std::int64_t>(random());
      return bits >> (random() % 64);
    }
    case 3:
      return random();
    case 4: {
      const double digits = static_cast<double>(random() % 2001) - 1000;
      return std::ldexp(digits, static_cast<int>(random() % 160) - 80);
    }
    case 5:
      return random_text(random);
    case 6:
    case 7: {
      Array array(random() % 5);
      for (Value& item : array) item = random_value(random, depth - 1);
      return array;
    }
    default: {
      Map map;
      for (auto left = random() % 5; left > 0; --left) {
        map[random_text(random)] = random_value(random, depth - 1);
      }
      return map;
    }
  }
}

}  // namespace tenure::testing
