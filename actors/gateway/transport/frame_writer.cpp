#include "actors/gateway/transport/frame_writer.hpp"

#include "wire/text.hpp"

namespace tenure::transport {
namespace {

using websocket::Opcode;

// Also the most output between two pings.
constexpr std::size_t fragment_bytes = std::size_t{64} << 10;
constexpr std::size_t piece_bytes = std::size_t{8} << 10;
constexpr std::string_view inner_piece{"\xC1\x01", 2};
constexpr std::string_view last_piece{"\xC1\x00", 2};
constexpr std::size_t longest_reason = 123;

}  // namespace

void FrameWriter::message(bool binary, std::string_view payload) {
  const bool in_pieces = binary && uses_pieces_ && payload.size() > piece_bytes;
  Opcode opcode = binary ? Opcode::binary : Opcode::text;
  for (bool is_last = false; !is_last;) {
    const std::string_view part = payload.substr(0, in_pieces ? piece_bytes : fragment_bytes);
    payload.remove_prefix(part.size());
    is_last = payload.empty();
    if (bytes_since_ping_ + part.size() > fragment_bytes) ping();
    bytes_since_ping_ += part.size();
    if (in_pieces) {
      frame(opcode, true, is_last ? last_piece : inner_piece, part);
    } else {
      frame(std::exchange(opcode, Opcode::continuation), is_last, {}, part);
    }
  }
}

void FrameWriter::ping() {
  bytes_since_ping_ = 0;
  frame(Opcode::ping, true, {}, {});
}

void FrameWriter::close(std::uint16_t code, std::string_view reason) {
  reason = reason.substr(0, longest_reason);
  while (!is_utf8(reason)) reason.remove_suffix(1);
  const std::string prefix{static_cast<char>(code >> 8U), static_cast<char>(code)};
  frame(Opcode::close, true, prefix, reason);
}

void FrameWriter::acknowledge(std::size_t unfinished_bytes) {
  acknowledged_bytes_ = std::min(acknowledged_bytes_, unfinished_bytes);
  // Output that is waiting will be a sign of life too.
  if (!uses_pieces_ || unfinished_bytes - acknowledged_bytes_ < piece_bytes || pipe_->unsent() > 0)
    return;
  acknowledged_bytes_ = unfinished_bytes;
  frame(Opcode::binary, true, inner_piece, {});
}

void FrameWriter::frame(Opcode opcode, bool is_last, std::string_view prefix,
                        std::string_view payload) {
  std::string head;
  websocket::append_head(head, opcode, is_last, prefix.size() + payload.size());
  pipe_->write(head.append(prefix));
  pipe_->write(payload);
}

}  // namespace tenure::transport
