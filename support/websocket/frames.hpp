// Writes and reads WebSocket frames (RFC 6455, 5), for either end, with no I/O. Beast's reader
// takes an asynchronous operation for each frame, and keeps 3 KiB of buffers for each connection.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::websocket {

enum class Opcode { continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

namespace close_code {
inline constexpr std::uint16_t normal = 1000;
inline constexpr std::uint16_t going_away = 1001;
inline constexpr std::uint16_t protocol_error = 1002;
inline constexpr std::uint16_t bad_payload = 1007;
inline constexpr std::uint16_t policy_error = 1008;
inline constexpr std::uint16_t too_big = 1009;
inline constexpr std::uint16_t try_again_later = 1013;
}  // namespace close_code

// A server's frame is this and then its payload.
void append_head(std::string& out, Opcode opcode, bool is_last, std::size_t payload_bytes);
// A client's message, in one frame.
void append_masked(std::string& out, Opcode opcode, std::string_view payload, std::uint32_t mask);

enum class Sender { client, server };

class FrameReader {
 public:
  enum class Kind {
    // More bytes are needed.
    incomplete,
    // A pong, or a fragment that is not a message's last.
    other,
    text,
    binary,
    ping,
    // The sender has closed, or broken a rule. Close with `code`, and `payload` as the reason.
    end,
  };
  struct Event {
    Kind kind = Kind::incomplete;
    // Good until the reader's next call, and while the bytes that it was given are.
    std::string_view payload;
    std::uint16_t code = 0;
    bool broke_rule = false;
  };

  FrameReader(Sender sender, std::size_t message_limit) : sender_(sender), limit_(message_limit) {}

  // Takes one frame, or what there is of it, off `bytes`. A part of a header or of a control frame
  // stays there.
  Event read(std::string_view& bytes);
  // Call it after each message.
  void forget_message();
  std::size_t unfinished_bytes() const { return message_.size(); }

 private:
  struct Header {
    Opcode opcode = Opcode::continuation;
    bool is_last = false;
    // Of the payload, and of what has been read of it.
    std::uint64_t size = 0;
    std::uint64_t done = 0;
    // Zeros in a server's frame.
    std::array<char, 4> mask{};
  };

  // Absent if the payload is next.
  std::optional<Event> read_header(std::string_view& bytes);
  Event read_control(Header header, std::string_view& bytes);
  static void unmask(Header& header, std::string_view& bytes, std::string& out);

  Sender sender_;
  std::size_t limit_;
  // The data frame whose payload is arriving.
  std::optional<Header> frame_;
  // Of the message that has begun.
  std::optional<Opcode> opcode_;
  std::string message_;
  std::string control_;
};

}  // namespace tenure::websocket
