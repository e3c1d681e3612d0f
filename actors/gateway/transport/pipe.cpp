#include "actors/gateway/transport/pipe.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <boost/asio/post.hpp>

#include "support/metrics/metrics.hpp"

namespace tenure::transport {
namespace {

constexpr std::size_t idle_capacity = 512;
constexpr std::size_t bulk_read_bytes = std::size_t{64} * 1024;
constexpr std::string_view needs_tls =
    "HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
    R"({"ok":false,"error":{"code":"bad_request","message":"use https:// or wss:// here"}})";

metrics::Counter& tls_failures =
    metrics::counter("tenure_tls_failures_total", "Client connections ended by a TLS error.");

}  // namespace

void Pipe::Bytes::append(std::string_view bytes) {
  if (start_ > data_.size() / 2) data_.erase(0, std::exchange(start_, 0));
  data_.append(bytes);
}

void Pipe::Bytes::drop(std::size_t count) {
  start_ += count;
  if (start_ < data_.size()) return;
  start_ = 0;
  data_.clear();
  if (data_.capacity() > idle_capacity) data_.shrink_to_fit();
}

Pipe::Pipe(Socket socket, const tls::Context& context, Millis linger,
           std::function<void()> on_closed)
    : socket_(std::move(socket)),
      timer_(socket_.get_executor()),
      linger_(linger),
      on_closed_(std::move(on_closed)) {
  if (context) tls_.emplace(context, std::nullopt);
}

void Pipe::received(const ErrorCode& error, std::size_t count) {
  if (error) {
    input_ended_ = true;
    if (error != asio::error::eof || unsent() == 0) abort();
    finish();
    return;
  }
  heard_ = true;
  take({landing_.data(), count});
  if (count < landing_.size()) return;

  thread_local std::string bulk(bulk_read_bytes, '\0');
  ErrorCode seen_by_next_read;
  const std::size_t more = socket_.read_some(asio::buffer(bulk), seen_by_next_read);
  take({bulk.data(), more});
}

void Pipe::take(std::string_view bytes) {
  if (!tls_) {
    if (is_open()) in_.append(bytes);
    return;
  }
  // A handshake goes on in a pipe that is finishing, so that the client can read its refusal.
  if (tls_->has_ended() || (!is_open() && unsealed_.empty())) return;
  std::string plain;
  const Status status = tls_->decrypt(bytes, plain);
  if (is_open()) in_.append(plain);
  out_.append(tls_->encrypt({}));
  const bool is_plain_http = bytes.starts_with("GET /") || bytes.starts_with("POST /");
  if (!status && is_plain_http && out_.view().empty()) out_.append(needs_tls);
  if (unsent() > 0) flush_soon();
  // After a goodbye the socket's own end follows.
  if (status || tls_->has_ended()) return;
  tls_failures.add();
  unsealed_.clear();
  finish();
}

void Pipe::write(std::string_view bytes) {
  if (!is_open()) return;
  if (tls_) {
    unsealed_.append(bytes);
  } else {
    out_.append(bytes);
  }
  flush_soon();
}

void Pipe::flush_soon() {
  if (flush_due_ || awaiting_room_) return;
  flush_due_ = true;
  asio::post(executor(), [self = shared_from_this()] {
    self->flush_due_ = false;
    self->flush();
  });
}

void Pipe::flush() {
  if (!unsealed_.empty() && tls_->is_established()) {
    out_.append(tls_->encrypt(std::exchange(unsealed_, {})));
  }
  if (out_.view().empty()) return;
  ErrorCode error;
  const std::size_t count =
      socket_.write_some(asio::buffer(out_.view().data(), out_.view().size()), error);
  out_.drop(count);
  written_ += count;
  if (error && error != asio::error::would_block) {
    abort();
  } else if (unsent() == 0) {
    all_sent();
  } else if (!out_.view().empty() && !std::exchange(awaiting_room_, true)) {
    socket_.async_wait(Socket::wait_write, [self = shared_from_this()](const ErrorCode&) {
      self->awaiting_room_ = false;
      self->flush();
    });
  }
}

void Pipe::all_sent() {
  if (is_open()) {
    if (on_sent_) std::exchange(on_sent_, nullptr)();
    return;
  }
  if (tls_) {
    out_.append(tls_->say_goodbye());
    tls_.reset();
    if (unsent() > 0) return flush();
  }
  ErrorCode error;
  if (socket_.shutdown(Socket::shutdown_send, error) || input_ended_) abort();
}

void Pipe::set_deadline(Millis delay, std::function<void()> expired) {
  if (is_open()) start_timer(delay, std::move(expired));
}

void Pipe::clear_deadline() {
  if (!is_open()) return;
  ++deadline_number_;
  timer_.cancel();
}

void Pipe::start_timer(Millis delay, std::function<void()> expired) {
  timer_.expires_after(delay);
  timer_.async_wait([self = shared_from_this(), number = ++deadline_number_, delay,
                     expired = std::move(expired)](const ErrorCode&) mutable {
    if (number != self->deadline_number_) return;
    if (self->is_catching_up()) return self->start_timer(delay, std::move(expired));
    expired();
  });
}

// The kernel can hold minutes of a slow link's output, so progress is what the client has
// acknowledged. That output counts as waiting only before a close, which could cut it off.
bool Pipe::is_catching_up() {
  if (is_open() && unsent() == 0) return false;
  int in_kernel = 0;
  if (ioctl(socket_.native_handle(), SIOCOUTQ, &in_kernel) != 0) return false;
  // The end of the stream counts as a byte there.
  const std::uint64_t delivered = written_ - std::min<std::uint64_t>(in_kernel, written_);
  const bool has_moved = std::exchange(delivered_, delivered) < delivered;
  return has_moved && (unsent() > 0 || delivered < written_);
}

void Pipe::finish() {
  if (!is_open()) return;
  state_ = State::finishing;
  in_.drop(unread().size());
  start_timer(linger_, [this] { abort(); });
  discard_input();
  if (unsent() == 0) all_sent();
}

void Pipe::discard_input() {
  if (state_ == State::finishing && !input_ended_) fill([this] { discard_input(); });
}

void Pipe::abort() {
  if (std::exchange(state_, State::closed) == State::closed) return;
  ++deadline_number_;
  timer_.cancel();
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
  in_.drop(unread().size());
  out_.drop(out_.view().size());
  std::string().swap(unsealed_);
  // `on_sent_` may own the caller, so it is let go in a later turn.
  asio::post(executor(), [on_closed = std::exchange(on_closed_, nullptr),
                          unused = std::exchange(on_sent_, nullptr)] { on_closed(); });
}

}  // namespace tenure::transport
