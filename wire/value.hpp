// Value: the MessagePack data model, with text keys. All requests and all game state are Values.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tenure {

class Value;
using Array = std::vector<Value>;
// Ordered by key, so that iteration and encoding are the same on every node.
using Map = std::map<std::string, Value, std::less<>>;

// Bytes that need not be UTF-8. JSON shows them as base64 text.
struct Binary {
  std::string bytes;
  bool operator==(const Binary&) const = default;
};

class Value {
 public:
  // `big_integer` holds only what is above the range of `integer`, so a number has one form.
  enum class Kind { null, boolean, integer, big_integer, real, text, binary, array, map };

  Value() = default;
  Value(std::nullptr_t) {}
  template <std::same_as<bool> T>
  Value(T flag) : data_(flag) {}
  template <std::signed_integral T>
  Value(T number) : data_(static_cast<std::int64_t>(number)) {}
  template <std::unsigned_integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) : data_(static_cast<std::int64_t>(number)) {
    if (std::get<std::int64_t>(data_) < 0) data_ = static_cast<std::uint64_t>(number);
  }
  Value(double number) : data_(number) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(std::string_view text) : data_(std::string(text)) {}
  Value(const char* text) : data_(std::string(text)) {}
  Value(Binary binary) : data_(std::move(binary)) {}
  Value(Array array) : data_(std::move(array)) {}
  Value(Map map) : data_(std::move(map)) {}

  // Out of line: every unit that uses a Value would otherwise compile these recursive bodies.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is_null() const { return kind() == Kind::null; }

  // T is bool, std::int64_t, std::uint64_t, double, std::string, Binary, Array or Map.
  // Null if the value is of another kind.
  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&data_);
  }
  template <class T>
  T* get_if() {
    return std::get_if<T>(&data_);
  }
  // Throws std::bad_variant_access if the value is of another kind.
  template <class T>
  const T& as() const {
    return std::get<T>(data_);
  }
  template <class T>
  T& as() {
    return std::get<T>(data_);
  }

  // Any of the three kinds of number, as a double.
  std::optional<double> number() const;

  // Null if this is not a map, or has no such key.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  // A null Value if there is no such key or index.
  const Value& operator[](std::string_view key) const;
  const Value& operator[](std::size_t index) const;

  // Kinds count: 1 is not 1.0.
  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Binary,
               Array, Map>
      data_;
};

// As an error message words it: "an integer", "a map".
std::string_view describe(Value::Kind kind);

// 0 for a scalar, 1 for an array or map of scalars, and so on.
std::size_t depth_of(const Value& value);

}  // namespace tenure
