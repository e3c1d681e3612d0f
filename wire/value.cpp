#include "wire/value.hpp"

#include <algorithm>
#include <array>

namespace tenure {
namespace {

const Value& null_value() {
  static const Value null;
  return null;
}

}  // namespace

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

// Both assignments go through a temporary, because `other` may be a part of this value.
Value& Value::operator=(const Value& other) {
  if (this != &other) *this = Value(other);
  return *this;
}

Value& Value::operator=(Value&& other) noexcept {
  auto taken = std::move(other.data_);
  data_ = std::move(taken);
  return *this;
}

std::optional<double> Value::number() const {
  if (const auto* real = get_if<double>()) return *real;
  if (const auto* integer = get_if<std::int64_t>()) return static_cast<double>(*integer);
  if (const auto* big = get_if<std::uint64_t>()) return static_cast<double>(*big);
  return std::nullopt;
}

const Value* Value::find(std::string_view key) const {
  const auto* map = get_if<Map>();
  if (map == nullptr) return nullptr;
  const auto found = map->find(key);
  return found == map->end() ? nullptr : &found->second;
}

Value* Value::find(std::string_view key) {
  return const_cast<Value*>(static_cast<const Value*>(this)->find(key));
}

const Value& Value::operator[](std::string_view key) const {
  const Value* found = find(key);
  return found != nullptr ? *found : null_value();
}

const Value& Value::operator[](std::size_t index) const {
  const auto* array = get_if<Array>();
  return array != nullptr && index < array->size() ? (*array)[index] : null_value();
}

bool Value::operator==(const Value& other) const {
  return data_ == other.data_;
}

std::string_view describe(Value::Kind kind) {
  constexpr auto words =
      std::to_array<std::string_view>({"null", "a boolean", "an integer", "an integer above 2^63",
                                       "a float", "a string", "binary data", "an array", "a map"});
  return words.at(static_cast<std::size_t>(kind));
}

std::size_t depth_of(const Value& value) {
  std::size_t deepest = 0;
  if (const auto* array = value.get_if<Array>()) {
    for (const Value& item : *array) deepest = std::max(deepest, depth_of(item));
  } else if (const auto* map = value.get_if<Map>()) {
    for (const auto& [key, item] : *map) deepest = std::max(deepest, depth_of(item));
  } else {
    return 0;
  }
  return deepest + 1;
}

}  // namespace tenure
