// Presents a Pipe to Beast as a stream whose writes never wait. For the server's thread.
#pragma once

#include "actors/gateway/transport/pipe.hpp"

#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/role.hpp>

namespace tenure::transport {

// Beast posts the completion of each read that needed no waiting, which would cost every pipelined
// frame a poll and a write of its own. This executor runs such completions at once, up to a number
// that bounds both the stack and one client's share of a turn. It suits only a chain of handlers
// that touch nothing after they have started the next operation.
class Eager {
 public:
  explicit Eager(Executor fallback) : fallback_(std::move(fallback)) {}

  template <class Task>
  void execute(Task task) const {
    if (depth == longest_run)
      return asio::post(fallback_, [task = std::move(task)]() mutable { task(); });
    ++depth;
    task();
    --depth;
  }

  asio::execution_context& query(asio::execution::context_t /*property*/) const noexcept {
    return fallback_.context();
  }
  // What `post` asks of an executor before it will use it.
  static constexpr asio::execution::blocking_t::never_t query(
      asio::execution::blocking_t /*property*/) noexcept {
    return {};
  }
  bool operator==(const Eager& other) const noexcept { return fallback_ == other.fallback_; }

 private:
  static constexpr int longest_run = 128;
  static inline thread_local int depth = 0;

  Executor fallback_;
};

class PipeStream {
 public:
  using executor_type = Executor;

  explicit PipeStream(std::shared_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}

  Executor get_executor() { return pipe_->executor(); }

  template <class Buffers, class Done>
  void async_read_some(const Buffers& buffers, Done&& done) {
    auto complete = [pipe = pipe_, buffers, done = std::forward<Done>(done)]() mutable {
      const std::string_view bytes = pipe->unread();
      const std::size_t count =
          asio::buffer_copy(buffers, asio::buffer(bytes.data(), bytes.size()));
      pipe->consume(count);
      done(pipe->is_open() ? ErrorCode() : ErrorCode(asio::error::eof), count);
    };
    if (pipe_->is_open() && pipe_->unread().empty()) return pipe_->fill(std::move(complete));
    Eager(get_executor()).execute(std::move(complete));
  }

  template <class Buffers, class Done>
  void async_write_some(const Buffers& buffers, Done&& done) {
    asio::post(get_executor(),
               [count = write_some(buffers), done = std::forward<Done>(done)]() mutable {
                 done(ErrorCode(), count);
               });
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers) {
    for (const asio::const_buffer part : boost::beast::buffers_range_ref(buffers)) {
      pipe_->write({static_cast<const char*>(part.data()), part.size()});
    }
    return asio::buffer_size(buffers);
  }
  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& error) {
    error = {};
    return write_some(buffers);
  }

  // Beast's handshake asks that these exist, and never calls them.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& error);

  template <class Done>
  friend void async_teardown(boost::beast::role_type /*role*/, PipeStream& stream, Done&& done) {
    stream.pipe_->finish();
    asio::post(stream.get_executor(),
               [done = std::forward<Done>(done)]() mutable { done(ErrorCode()); });
  }
  friend void beast_close_socket(PipeStream& stream) { stream.pipe_->abort(); }

 private:
  std::shared_ptr<Pipe> pipe_;
};

}  // namespace tenure::transport
