// One end of a connection between two nodes, without its socket: frames, credits and TLS. A frame
// is a 4-byte length, a type and a payload. For one thread.
#pragma once

#include <deque>

#include "actors/links/tls.hpp"
#include "actors/protocol/pending_bytes.hpp"

namespace tenure::actors {

struct Frame {
  enum class Type : char {
    hello = 'H',
    heartbeat = 'B',
    replication = 'R',
    batch = 'D',
    grant = 'G'
  };

  Type type = Type::hello;
  std::string payload;
  // Of a batch. Releasing it lets the other end send that much more.
  Credit credit;
};

class WireLink {
 public:
  // Bytes of batches that may be sent and not yet consumed. One batch may go past it.
  static constexpr std::size_t window = std::size_t{8} << 20;
  static constexpr std::size_t max_hello = 4096;
  static constexpr std::size_t max_frame = std::size_t{256} << 20;

  explicit WireLink(std::optional<TlsPipe> tls) : tls_(std::move(tls)) {}

  // A batch waits for the other end's credit, and holds `held` meanwhile. Any other frame goes
  // ahead of it: replication has windows of its own, and must not wait behind clients' replies.
  void send(Frame::Type type, std::string payload, Credit held = {});
  // Bytes of the batches that wait.
  std::size_t backlog() const { return backlog_bytes_; }

  // Appends the frames that are complete, but no grants. The first must be a hello. After an
  // error the link must be closed.
  Status receive(std::string_view bytes, std::vector<Frame>& frames);
  // The bytes to write to the socket.
  std::string take_output();

 private:
  void write(Frame::Type type, std::string_view payload);
  Status take_frame(Frame::Type type, std::string_view payload, std::vector<Frame>& frames);
  void grant(std::size_t worth);

  std::optional<TlsPipe> tls_;
  std::string input_;
  std::string output_;
  bool greeted_ = false;
  std::deque<Frame> backlog_;
  std::size_t backlog_bytes_ = 0;
  // Running totals of batch bytes: those of this end, and those of the other.
  std::uint64_t sent_ = 0;
  std::uint64_t sent_and_consumed_ = 0;
  std::uint64_t received_ = 0;
  std::uint64_t granted_ = 0;
  PendingBytes unconsumed_;
};

}  // namespace tenure::actors
