#include "wire/msgpack.hpp"

#include <endian.h>
#include <bit>
#include <msgpack/pack.hpp>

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

bool refuse_item(const Unpacker& in, ValueBuilder& builder) {
  return builder.fail(Code::bad_request, in.met_extension()
                                             ? "MessagePack extension types are not supported"
                                             : "invalid MessagePack: malformed or cut short");
}

// Its header has been read. The builder's limit on depth bounds the recursion.
bool build_container(Unpacker& in, ValueBuilder& builder, const Unpacker::Item& header);

[[gnu::always_inline]] inline bool build_item(Unpacker& in, ValueBuilder& builder,
                                              bool is_key = false) {
  const Unpacker::Item item = in.next();
  if (!in.ok()) return refuse_item(in, builder);
  if (item.kind >= Kind::array) return build_container(in, builder, item);
  if (item.kind != Kind::text) return builder.add(item.scalar());
  if (!is_utf8(item.bytes)) return builder.fail(Code::bad_request, "a string is not valid UTF-8");
  return is_key ? builder.key(item.bytes) : builder.add(item.bytes);
}

bool build_container(Unpacker& in, ValueBuilder& builder, const Unpacker::Item& header) {
  constexpr std::uint64_t most_reserved = 128;
  const bool is_map = header.kind == Kind::map;
  Array array;
  if (!is_map) array.reserve(std::min(header.bits, most_reserved));
  if (!builder.open(is_map ? Value(Map{}) : Value(std::move(array)))) return false;
  for (std::uint64_t left = header.bits; left > 0; --left) {
    if (is_map && !build_item(in, builder, true)) return false;
    if (!build_item(in, builder)) return false;
  }
  return builder.close();
}

// A larger buffer is given away, not copied and kept.
constexpr std::size_t most_scratch_bytes = std::size_t{64} << 10;

}  // namespace

Result<Value> from_msgpack(std::string_view bytes, const DecodeLimits& limits) {
  if (const Status size = check_size(bytes, limits); !size) return size.error();
  Unpacker in(bytes);
  ValueBuilder builder(limits.depth);
  if (build_item(in, builder) && !in.is_at_end()) {
    builder.fail(Code::bad_request, "invalid MessagePack: bytes follow the value");
  }
  return builder.finish();
}

std::string to_msgpack(const Value& value) {
  Scratch scratch;
  scratch.packer().value(value);
  return scratch.take();
}

Scratch::Scratch() {
  thread_local std::string buffer;
  invariant(buffer.empty(), "a thread encodes one thing at a time");
  bytes_ = &buffer;
}

Scratch::~Scratch() {
  bytes_->clear();
}

std::string Scratch::take() {
  if (bytes_->size() > most_scratch_bytes) return std::exchange(*bytes_, {});
  std::string bytes;
  if (bytes_->size() > bytes.capacity()) bytes.reserve(bytes_->size() + sizeof(std::uint64_t));
  bytes.append(*bytes_);
  return bytes;
}

void Packer::negative(std::int64_t number) {
  StringStream(out_).packer().pack_int64(number);
}

void Packer::wide_natural(std::uint64_t number) {
  StringStream(out_).packer().pack_uint64(number);
}

void Packer::wide_header(Kind kind, std::size_t count) {
  StringStream stream(out_);
  if (kind == Kind::text) stream.packer().pack_str(count32(count));
  if (kind == Kind::binary) stream.packer().pack_bin(count32(count));
  if (kind == Kind::array) stream.packer().pack_array(count32(count));
  if (kind == Kind::map) stream.packer().pack_map(count32(count));
}

// Not the library's pack_double, which writes 1.0 as the integer 1.
void Packer::real(double number) {
  const std::uint64_t big_endian = htobe64(std::bit_cast<std::uint64_t>(number));
  byte(0xCB);
  raw({reinterpret_cast<const char*>(&big_endian), sizeof big_endian});
}

void Packer::binary(std::string_view bytes) {
  if (bytes.size() > 0xFF) {
    wide_header(Kind::binary, bytes.size());
  } else {
    byte(0xC4);
    byte(bytes.size());
  }
  raw(bytes);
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

}  // namespace tenure
