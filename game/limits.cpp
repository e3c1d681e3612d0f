#include "game/limits.hpp"

namespace tenure::game {
namespace {

std::size_t integer_weight(std::int64_t number) {
  if (number >= -32 && number < 128) return 1;
  if (number >= -32768 && number < 65536) return 3;
  return number == static_cast<std::int32_t>(number) ? 5 : 9;
}

}  // namespace

std::size_t weight_of(const Value& value) {
  std::size_t weight = 1;
  switch (value.kind()) {
    case Value::Kind::integer:
      return integer_weight(value.as<std::int64_t>());
    case Value::Kind::big_integer:
    case Value::Kind::real:
      return 9;
    case Value::Kind::text:
      return text_weight(value.as<std::string>());
    case Value::Kind::binary:
      return 1 + text_weight(value.as<Binary>().bytes);
    case Value::Kind::array:
      for (const Value& item : value.as<Array>()) weight += weight_of(item);
      return weight;
    case Value::Kind::map:
      for (const auto& [key, item] : value.as<Map>()) {
        weight += text_weight(key) + weight_of(item);
      }
      return weight;
    default:
      return weight;
  }
}

}  // namespace tenure::game
