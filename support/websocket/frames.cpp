#include "support/websocket/frames.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "wire/text.hpp"

namespace tenure::websocket {
namespace {

constexpr std::size_t longest_control = 125;
constexpr std::size_t kept_message_bytes = 256;

FrameReader::Event broken_rule(std::string_view rule,
                               std::uint16_t code = close_code::protocol_error) {
  return {FrameReader::Kind::end, rule, code, true};
}

std::uint64_t big_endian_in(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

// RFC 6455, 7.4.
bool may_be_sent(std::uint64_t code) {
  return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
         (code >= 3000 && code <= 4999);
}

// Masking and unmasking are the same. `done` bytes of the payload came before these.
void append_xored(std::string& out, std::string_view bytes, std::array<char, 4> key,
                  std::uint64_t done) {
  const std::size_t start = out.size();
  out.append(bytes);
  std::array<char, sizeof(std::uint64_t)> mask{};
  for (std::size_t at = 0; at < mask.size(); ++at) mask[at] = key[(done + at) % 4];

  char* const payload = out.data() + start;
  std::size_t at = 0;
  for (; at + mask.size() <= bytes.size(); at += mask.size()) {
    std::uint64_t word = 0;
    std::memcpy(&word, payload + at, sizeof word);
    word ^= std::bit_cast<std::uint64_t>(mask);
    std::memcpy(payload + at, &word, sizeof word);
  }
  for (; at < bytes.size(); ++at) payload[at] = static_cast<char>(payload[at] ^ mask[at % 4]);
}

}  // namespace

void append_head(std::string& out, Opcode opcode, bool is_last, std::size_t payload_bytes) {
  out.push_back(static_cast<char>((is_last ? 0x80 : 0) | static_cast<int>(opcode)));
  if (payload_bytes <= 125) return out.push_back(static_cast<char>(payload_bytes));
  const bool is_long = payload_bytes > 0xFFFF;
  out.push_back(static_cast<char>(is_long ? 127 : 126));
  for (int shift = is_long ? 56 : 8; shift >= 0; shift -= 8) {
    out.push_back(static_cast<char>(payload_bytes >> shift));
  }
}

void append_masked(std::string& out, Opcode opcode, std::string_view payload, std::uint32_t mask) {
  const std::size_t second = out.size() + 1;
  append_head(out, opcode, true, payload.size());
  out[second] = static_cast<char>(out[second] | 0x80);
  const auto key = std::bit_cast<std::array<char, 4>>(mask);
  out.append(key.data(), key.size());
  append_xored(out, payload, key, 0);
}

void FrameReader::unmask(Header& header, std::string_view& bytes, std::string& out) {
  const std::string_view arrived = bytes.substr(0, header.size - header.done);
  append_xored(out, arrived, header.mask, header.done);
  header.done += arrived.size();
  bytes.remove_prefix(arrived.size());
}

std::optional<FrameReader::Event> FrameReader::read_header(std::string_view& bytes) {
  if (bytes.size() < 2) return Event{};
  const auto first = static_cast<unsigned char>(bytes[0]);
  const auto second = static_cast<unsigned char>(bytes[1]);
  if ((first & 0x70U) != 0) return broken_rule("a frame has a reserved bit set");
  const bool is_masked = (second & 0x80U) != 0;
  if (is_masked != (sender_ == Sender::client)) {
    return broken_rule(is_masked ? "a server's frame must not be masked"
                                 : "a client's frame must be masked");
  }
  if ((first & 0x07U) > 2) return broken_rule("a frame has an unknown opcode");
  Header header{static_cast<Opcode>(first & 0x0FU), (first & 0x80U) != 0, second & 0x7FU};
  const std::size_t size_bytes = header.size < 126 ? 0 : (header.size == 126 ? 2 : 8);
  const std::size_t mask_bytes = is_masked ? header.mask.size() : 0;
  const std::size_t header_bytes = 2 + size_bytes + mask_bytes;
  if (bytes.size() < header_bytes) return Event{};
  if (size_bytes > 0) header.size = big_endian_in(bytes.substr(2, size_bytes));
  if (size_bytes > 0 && header.size <= (size_bytes == 2 ? 125U : 0xFFFFU)) {
    return broken_rule("a frame's length must take as few bytes as it can");
  }
  bytes.copy(header.mask.data(), mask_bytes, 2 + size_bytes);

  if (header.opcode >= Opcode::close) {
    if (!header.is_last || header.size > longest_control) {
      return broken_rule("a control frame must be whole, and at most 125 bytes");
    }
    if (bytes.size() < header_bytes + header.size) return Event{};
    bytes.remove_prefix(header_bytes);
    return read_control(header, bytes);
  }
  if ((header.opcode == Opcode::continuation) != opcode_.has_value()) {
    return broken_rule("the fragments of a message are out of order");
  }
  if (header.size > limit_ - message_.size()) {
    return broken_rule("the message is over limits.frame_bytes", close_code::too_big);
  }
  bytes.remove_prefix(header_bytes);
  if (!opcode_) opcode_ = header.opcode;
  frame_ = header;
  return std::nullopt;
}

FrameReader::Event FrameReader::read_control(Header header, std::string_view& bytes) {
  control_.clear();
  unmask(header, bytes, control_);
  const std::string_view payload = control_;
  if (header.opcode == Opcode::ping) return {Kind::ping, payload};
  if (header.opcode == Opcode::pong) return {Kind::other};
  if (payload.empty()) return {Kind::end, {}, close_code::normal};
  const std::uint64_t code = big_endian_in(payload.substr(0, 2));
  if (!may_be_sent(code)) return broken_rule("a close frame has a bad code");
  if (!is_utf8(payload.substr(2))) {
    return broken_rule("a close frame's reason is not UTF-8", close_code::bad_payload);
  }
  return {Kind::end, payload.substr(2), static_cast<std::uint16_t>(code)};
}

FrameReader::Event FrameReader::read(std::string_view& bytes) {
  if (!frame_) {
    if (const std::optional<Event> event = read_header(bytes)) return *event;
  }
  std::string_view message = bytes.substr(0, frame_->size);
  const bool is_whole = frame_->is_last && message_.empty() && message.size() == frame_->size;
  if (sender_ == Sender::server && is_whole) {
    // It has no mask, so it needs no copy.
    bytes.remove_prefix(message.size());
  } else {
    unmask(*frame_, bytes, message_);
    if (frame_->done < frame_->size) return {};
    message = message_;
  }
  if (!std::exchange(frame_, std::nullopt)->is_last) return {Kind::other};
  if (std::exchange(opcode_, std::nullopt) == Opcode::binary) return {Kind::binary, message};
  if (is_utf8(message)) return {Kind::text, message};
  return broken_rule("a text message is not UTF-8", close_code::bad_payload);
}

void FrameReader::forget_message() {
  message_.clear();
  if (message_.capacity() > kept_message_bytes) message_.shrink_to_fit();
}

}  // namespace tenure::websocket
