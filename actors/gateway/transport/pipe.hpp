// A client's socket, buffered both ways, and encrypted if the gateway has a certificate. For the
// server's thread only. Any failure closes it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "support/tls/pipe.hpp"
#include "wire/ids.hpp"

namespace tenure::transport {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Clock = std::chrono::steady_clock;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;

class Pipe : public std::enable_shared_from_this<Pipe> {
 public:
  // `socket` is non-blocking. `linger` is the deadline of `finish`. `on_closed` runs once, in a
  // turn of its own. A null `context` is no TLS.
  Pipe(Socket socket, const tls::Context& context, Millis linger, std::function<void()> on_closed);

  Executor executor() { return socket_.get_executor(); }
  // False from `finish` or `abort` on. Then nothing more is read, and writes are ignored.
  bool is_open() const { return state_ == State::open; }

  std::string_view unread() const { return in_.view(); }
  void consume(std::size_t count) { in_.drop(count); }
  // Calls `done`, in a later turn, once there is more to read or the pipe is no longer open.
  template <class Done>
  void fill(Done done) {
    socket_.async_read_some(asio::buffer(landing_),
                            [self = shared_from_this(), done = std::move(done)](
                                const ErrorCode& error, std::size_t count) mutable {
                              const std::size_t before = self->unread().size();
                              self->received(error, count);
                              // A part of a TLS record gives nothing to read yet.
                              if (self->is_open() && self->unread().size() == before) {
                                return self->fill(std::move(done));
                              }
                              done();
                            });
  }
  // Whether anything has arrived since the last call.
  bool take_heard() { return std::exchange(heard_, false); }

  // Queues bytes. All that is queued in one turn leaves in one system call.
  void write(std::string_view bytes);
  // Gives the kernel what it will take now.
  void flush();
  std::size_t unsent() const { return out_.view().size() + unsealed_.size(); }
  // Calls `done` once the bytes just queued have left, unless the pipe stops being open first.
  void when_sent(std::function<void()> done) { on_sent_ = std::move(done); }

  // There is one deadline: a new one replaces the last. It lapses when the pipe stops being open.
  // It starts again for as long as the client is taking output that has had to wait.
  void set_deadline(Millis delay, std::function<void()> expired);
  void clear_deadline();

  // Sends what is queued, and discards input until the client closes. Closing with input unread
  // would reset the connection, and the client could lose the last thing it was told.
  void finish();
  void abort();

 private:
  enum class State { open, finishing, closed };

  // A queue of bytes that keeps little memory while it is empty.
  class Bytes {
   public:
    std::string_view view() const { return std::string_view(data_).substr(start_); }
    void append(std::string_view bytes);
    void drop(std::size_t count);

   private:
    std::string data_;
    std::size_t start_ = 0;
  };

  void received(const ErrorCode& error, std::size_t count);
  void take(std::string_view bytes);
  void flush_soon();
  void discard_input();
  void all_sent();
  void start_timer(Millis delay, std::function<void()> expired);
  bool is_catching_up();

  Socket socket_;
  Timer timer_;
  Millis linger_;
  std::function<void()> on_closed_;
  std::function<void()> on_sent_;
  // All the buffer that a waiting connection needs.
  std::array<char, 1024> landing_{};
  Bytes in_;
  // As it goes to the socket.
  Bytes out_;
  std::optional<tls::Pipe> tls_;
  // Plain text, which is encrypted at the next flush so that one record holds many frames.
  std::string unsealed_;
  // All that the kernel has taken, and what the client had got of it at the last look.
  std::uint64_t written_ = 0;
  std::uint64_t delivered_ = 0;
  State state_ = State::open;
  // Tells the current deadline from one that fired just before it was replaced.
  std::uint32_t deadline_number_ = 0;
  bool flush_due_ = false;
  bool awaiting_room_ = false;
  bool input_ended_ = false;
  bool heard_ = false;
};

}  // namespace tenure::transport
