// The MessagePack codec for Values, and the item-by-item writer and reader under wire/record.hpp.
#pragma once

#include "wire/builder.hpp"

namespace tenure {

// Refuses trailing bytes, extension types, keys that are not strings, and text that is not UTF-8.
// Memory grows with the bytes read, never with a count that the input claims.
Result<Value> from_msgpack(std::string_view bytes, const DecodeLimits& limits = {});
std::string to_msgpack(const Value& value);

// Appends items to a string. A container's items follow its header.
class Packer {
 public:
  explicit Packer(std::string& out) : out_(&out) {}

  void null();
  void boolean(bool flag);
  void integer(std::int64_t number);
  void natural(std::uint64_t number);
  void real(double number);
  void text(std::string_view text);
  void binary(std::string_view bytes);
  void array(std::size_t count);
  void map(std::size_t count);
  void value(const Value& value);
  // One item that is MessagePack already.
  void raw(std::string_view encoded) { out_->append(encoded); }

 private:
  std::string* out_;
};

// Reads items in order from bytes that must outlive it. After malformed input or a read of the
// wrong type, `ok` is false and every read gives an empty value.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes);

  bool ok() const { return ok_; }
  void fail() { ok_ = false; }

  // Consumes the next item only if it is null.
  bool null();
  bool boolean();
  std::int64_t integer();
  std::uint64_t natural();
  double real();
  // Text or binary.
  std::string_view bytes();
  std::size_t array();
  Value value();

  struct Item {
    Value::Kind kind = Value::Kind::null;
    // The bits of a scalar, or the count of a container.
    std::uint64_t bits = 0;
    std::string_view bytes;
  };

 private:
  Item take(Value::Kind kind, Value::Kind other_kind);

  std::vector<Item> items_;
  std::size_t next_ = 0;
  bool ok_ = true;
};

}  // namespace tenure
