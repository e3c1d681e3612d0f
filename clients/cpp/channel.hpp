// A socket that may speak TLS, as one stream type, so that Beast is compiled once for both. For one
// thread, with at most one read and one write under way.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "support/tls/pipe.hpp"

namespace tenure::client {

class Channel {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, executor_type>;
  using Completion = std::function<void(const boost::system::error_code&, std::size_t)>;

  explicit Channel(const executor_type& executor) : socket_(executor) {}

  executor_type get_executor() { return socket_.get_executor(); }
  Socket& socket() { return socket_; }

  // Shakes hands over the connected socket. All that follows is encrypted.
  void async_secure(const tls::Context& context, const std::string& host, Completion done);
  // Empty unless TLS itself is what failed.
  const std::string& tls_failure() const { return tls_failure_; }

  template <class Buffers, class Done>
  void async_read_some(const Buffers& buffers, Done&& done) {
    if (!tls_) return socket_.async_read_some(buffers, std::forward<Done>(done));
    boost::asio::mutable_buffer first;
    for (const boost::asio::mutable_buffer part : boost::beast::buffers_range_ref(buffers)) {
      if (first.size() == 0) first = part;
    }
    read_plain(first, copyable(std::forward<Done>(done)));
  }

  template <class Buffers, class Done>
  void async_write_some(const Buffers& buffers, Done&& done) {
    if (!tls_) return socket_.async_write_some(buffers, std::forward<Done>(done));
    // `done` may own the buffers.
    const std::string plain = boost::beast::buffers_to_string(buffers);
    write_plain(plain, copyable(std::forward<Done>(done)));
  }

  template <class Done>
  friend void async_teardown(boost::beast::role_type role, Channel& channel, Done&& done) {
    boost::beast::websocket::async_teardown(role, channel.socket_, std::forward<Done>(done));
  }
  friend void beast_close_socket(Channel& channel) { channel.socket_.close(); }

 private:
  template <class Done>
  static Completion copyable(Done done) {
    return
        [shared = std::make_shared<Done>(std::move(done))](
            const boost::system::error_code& error, std::size_t count) { (*shared)(error, count); };
  }

  void shake_hands(Completion done);
  void receive(Completion done);
  void read_plain(boost::asio::mutable_buffer into, Completion done);
  void write_plain(std::string_view plain, Completion done);

  Socket socket_;
  std::optional<tls::Pipe> tls_;
  std::string tls_failure_;
  std::string landing_;
  std::string unread_;
  std::string leaving_;
};

}  // namespace tenure::client
