// Unpacker: the one MessagePack reader, under wire/record.hpp and `from_msgpack`. msgpack-c can
// only push a whole message at a visitor, which would make every record two passes and an
// allocation.
#pragma once

#include "wire/value.hpp"

namespace tenure {

// Reads items in order from bytes that must outlive it. After malformed input or a read of the
// wrong type, `ok` is false and every read gives an empty value.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool is_at_end() const { return rest_.empty(); }
  // The next item is of an extension type, which no read takes.
  bool is_at_extension() const;
  void fail() {
    ok_ = false;
    rest_ = {};
  }

  // Consumes the next item only if it is null.
  bool null();
  bool boolean();
  std::int64_t integer();
  std::uint64_t natural();
  double real();
  // Not checked to be UTF-8.
  std::string_view text();
  // Text or binary.
  std::string_view bytes();
  // These give a count, which is never above the number of bytes that are left.
  std::size_t array();
  std::size_t map();
  Value value() { return value(0); }
  // Passes over one whole item, and gives its bytes.
  std::string_view skip();

  struct Item {
    Value::Kind kind = Value::Kind::null;
    // The bits of a scalar, or the count of a container.
    std::uint64_t bits = 0;
    std::string_view bytes;

    // Null for a container.
    Value scalar() const;
  };
  // Of a container, only the header.
  Item next();

 private:
  Item next_wide(unsigned first);
  Item take(Value::Kind kind, Value::Kind other_kind);
  Item sized(Value::Kind kind, std::uint64_t size);
  std::uint64_t big_endian(std::size_t size);
  Value value(std::size_t depth);

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tenure
