// Writes a WebSocket's frames so that both ends can tell a slow link from a dead one. A long
// message is cut up, with pings between its parts, and so a client that reads it keeps answering.
//
// A browser shows nothing of a message until all its fragments are there. A client may therefore
// ask for pieces, which are whole messages:
//
//   request := 0xC1 "pieces"       MessagePack never uses 0xC1
//   piece   := 0xC1 more bytes     `more` is 1, or 0 in a message's last piece
#pragma once

#include "actors/gateway/transport/pipe.hpp"
#include "support/websocket/frames.hpp"

namespace tenure::transport {

inline constexpr std::string_view request_for_pieces = "\xC1pieces";

class FrameWriter {
 public:
  // `pipe` must outlive it.
  explicit FrameWriter(Pipe& pipe) : pipe_(&pipe) {}

  void use_pieces() { uses_pieces_ = true; }

  void message(bool binary, std::string_view payload);
  void ping();
  void pong(std::string_view payload) { frame(websocket::Opcode::pong, true, {}, payload); }
  void close(std::uint16_t code, std::string_view reason);
  // This much of the client's own next message has come. Its pings are stuck behind a long one, so
  // it gets an empty piece for each piece's worth.
  void acknowledge(std::size_t unfinished_bytes);

 private:
  void frame(websocket::Opcode opcode, bool is_last, std::string_view prefix,
             std::string_view payload);

  Pipe* pipe_;
  std::size_t bytes_since_ping_ = 0;
  std::size_t acknowledged_bytes_ = 0;
  bool uses_pieces_ = false;
};

}  // namespace tenure::transport
