#include "wire/msgpack.hpp"

#include <bit>
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

#include "wire/text.hpp"

namespace tenure {
namespace {

using Kind = Value::Kind;

class StringStream {
 public:
  explicit StringStream(std::string* out) : out_(out) {}
  void write(const char* bytes, std::size_t size) { out_->append(bytes, size); }
  msgpack::packer<StringStream> packer() { return {*this}; }

 private:
  std::string* out_;
};

std::uint32_t count32(std::size_t size) {
  invariant(size <= std::numeric_limits<std::uint32_t>::max(), "a MessagePack length fits 32 bits");
  return static_cast<std::uint32_t>(size);
}

struct ValueVisitor : msgpack::null_visitor {
  ValueBuilder builder;
  bool in_key = false;

  bool visit_nil() { return builder.add(nullptr); }
  bool visit_boolean(bool flag) { return builder.add(flag); }
  bool visit_positive_integer(std::uint64_t number) { return builder.add(number); }
  bool visit_negative_integer(std::int64_t number) { return builder.add(number); }
  bool visit_float32(float number) { return builder.add(double{number}); }
  bool visit_float64(double number) { return builder.add(number); }
  bool visit_str(const char* bytes, std::uint32_t size) {
    const std::string_view text(bytes, size);
    if (!is_utf8(text)) return builder.fail(Code::bad_request, "a string is not valid UTF-8");
    return in_key ? builder.key(std::string(text)) : builder.add(text);
  }
  bool visit_bin(const char* bytes, std::uint32_t size) {
    return builder.add(Binary{std::string(std::string_view(bytes, size))});
  }
  bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) {
    return builder.fail(Code::bad_request, "MessagePack extension types are not supported");
  }
  bool start_array(std::uint32_t /*count*/) { return builder.open(Array{}); }
  bool end_array() { return builder.close(); }
  bool start_map(std::uint32_t /*count*/) { return builder.open(Map{}); }
  bool start_map_key() { return in_key = true; }
  bool end_map_key() { return !(in_key = false); }
  bool end_map() { return builder.close(); }
};

struct ItemVisitor : msgpack::null_visitor {
  std::vector<Unpacker::Item>* items = nullptr;
  std::size_t depth = 0;

  bool add(Kind kind, std::uint64_t bits, std::string_view bytes = {}) const {
    items->push_back({kind, bits, bytes});
    return true;
  }
  bool open(Kind kind, std::uint32_t count) {
    return ++depth <= trusted_limits.depth && add(kind, count);
  }
  bool close() {
    --depth;
    return true;
  }

  bool visit_nil() const { return add(Kind::null, 0); }
  bool visit_boolean(bool flag) const { return add(Kind::boolean, flag ? 1 : 0); }
  bool visit_positive_integer(std::uint64_t number) const {
    return add(static_cast<std::int64_t>(number) < 0 ? Kind::big_integer : Kind::integer, number);
  }
  bool visit_negative_integer(std::int64_t number) const {
    return add(Kind::integer, static_cast<std::uint64_t>(number));
  }
  bool visit_float32(float number) const { return visit_float64(number); }
  bool visit_float64(double number) const {
    return add(Kind::real, std::bit_cast<std::uint64_t>(number));
  }
  bool visit_str(const char* at, std::uint32_t size) const {
    return add(Kind::text, 0, {at, size});
  }
  bool visit_bin(const char* at, std::uint32_t size) const {
    return add(Kind::binary, 0, {at, size});
  }
  static bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) { return false; }
  bool start_array(std::uint32_t count) { return open(Kind::array, count); }
  bool end_array() { return close(); }
  bool start_map(std::uint32_t count) { return open(Kind::map, count); }
  bool end_map() { return close(); }
};

}  // namespace

Result<Value> from_msgpack(std::string_view bytes, const DecodeLimits& limits) {
  if (const Status size = check_size(bytes, limits); !size) return size.error();
  ValueVisitor visitor{{}, ValueBuilder(limits.depth)};
  std::size_t offset = 0;
  if (!msgpack::parse(bytes.data(), bytes.size(), offset, visitor)) {
    visitor.builder.fail(Code::bad_request, "invalid MessagePack: malformed or cut short");
  } else if (offset != bytes.size()) {
    visitor.builder.fail(Code::bad_request, "invalid MessagePack: bytes follow the value");
  }
  return visitor.builder.finish();
}

std::string to_msgpack(const Value& value) {
  std::string bytes;
  Packer(bytes).value(value);
  return bytes;
}

void Packer::null() {
  StringStream(out_).packer().pack_nil();
}

void Packer::boolean(bool flag) {
  StringStream stream(out_);
  flag ? stream.packer().pack_true() : stream.packer().pack_false();
}

void Packer::integer(std::int64_t number) {
  StringStream(out_).packer().pack_int64(number);
}

void Packer::natural(std::uint64_t number) {
  StringStream(out_).packer().pack_uint64(number);
}

// Not the library's pack_double, which writes 1.0 as the integer 1.
void Packer::real(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  out_->push_back('\xcb');
  for (int shift = 56; shift >= 0; shift -= 8) out_->push_back(static_cast<char>(bits >> shift));
}

void Packer::text(std::string_view text) {
  StringStream(out_).packer().pack_str(count32(text.size()));
  out_->append(text);
}

void Packer::binary(std::string_view bytes) {
  StringStream(out_).packer().pack_bin(count32(bytes.size()));
  out_->append(bytes);
}

void Packer::array(std::size_t count) {
  StringStream(out_).packer().pack_array(count32(count));
}

void Packer::map(std::size_t count) {
  StringStream(out_).packer().pack_map(count32(count));
}

void Packer::value(const Value& value) {
  switch (value.kind()) {
    case Kind::null:
      return null();
    case Kind::boolean:
      return boolean(value.as<bool>());
    case Kind::integer:
      return integer(value.as<std::int64_t>());
    case Kind::big_integer:
      return natural(value.as<std::uint64_t>());
    case Kind::real:
      return real(value.as<double>());
    case Kind::text:
      return text(value.as<std::string>());
    case Kind::binary:
      return binary(value.as<Binary>().bytes);
    case Kind::array:
      array(value.as<Array>().size());
      for (const Value& item : value.as<Array>()) this->value(item);
      return;
    case Kind::map:
      map(value.as<Map>().size());
      for (const auto& [key, item] : value.as<Map>()) {
        text(key);
        this->value(item);
      }
      return;
  }
}

Unpacker::Unpacker(std::string_view bytes) {
  constexpr std::size_t usual_items = 32;
  items_.reserve(usual_items);
  ItemVisitor visitor{{}, &items_};
  std::size_t offset = 0;
  ok_ = msgpack::parse(bytes.data(), bytes.size(), offset, visitor) && offset == bytes.size();
}

Unpacker::Item Unpacker::take(Kind kind, Kind other_kind) {
  ok_ = ok_ && next_ < items_.size() &&
        (items_[next_].kind == kind || items_[next_].kind == other_kind);
  return ok_ ? items_[next_++] : Item{};
}

bool Unpacker::null() {
  if (!ok_ || next_ == items_.size() || items_[next_].kind != Kind::null) return false;
  ++next_;
  return true;
}

bool Unpacker::boolean() {
  return take(Kind::boolean, Kind::boolean).bits != 0;
}

std::int64_t Unpacker::integer() {
  return static_cast<std::int64_t>(take(Kind::integer, Kind::integer).bits);
}

std::uint64_t Unpacker::natural() {
  const Item item = take(Kind::integer, Kind::big_integer);
  if (item.kind == Kind::integer && static_cast<std::int64_t>(item.bits) < 0) fail();
  return ok_ ? item.bits : 0;
}

double Unpacker::real() {
  return std::bit_cast<double>(take(Kind::real, Kind::real).bits);
}

std::string_view Unpacker::bytes() {
  return take(Kind::text, Kind::binary).bytes;
}

std::size_t Unpacker::array() {
  return take(Kind::array, Kind::array).bits;
}

Value Unpacker::value() {
  if (next_ == items_.size()) fail();
  if (!ok_) return {};
  const Item& item = items_[next_++];
  switch (item.kind) {
    case Kind::null:
      return {};
    case Kind::boolean:
      return item.bits != 0;
    case Kind::integer:
      return static_cast<std::int64_t>(item.bits);
    case Kind::big_integer:
      return item.bits;
    case Kind::real:
      return std::bit_cast<double>(item.bits);
    case Kind::text:
      return item.bytes;
    case Kind::binary:
      return Binary{std::string(item.bytes)};
    case Kind::array: {
      Array array(item.bits);
      for (Value& element : array) element = value();
      return array;
    }
    case Kind::map:
      break;
  }
  Map map;
  for (std::uint64_t i = 0; i < item.bits; ++i) {
    const std::string_view key = bytes();
    map.emplace_hint(map.end(), key, value());
  }
  return map;
}

}  // namespace tenure
