#include "clients/cpp/channel.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

namespace tenure::client {

using Failure = boost::system::error_code;

void Channel::async_secure(const tls::Context& context, const std::string& host, Completion done) {
  constexpr std::size_t longest_record = 16384;
  tls_.emplace(context, host);
  landing_.resize(longest_record);
  shake_hands(std::move(done));
}

void Channel::shake_hands(Completion done) {
  write_plain({}, [this, done = std::move(done)](const Failure& unsent, std::size_t /*count*/) {
    if (unsent || tls_->is_established()) return done(unsent, 0);
    receive([this, done](const Failure& error, std::size_t /*count*/) {
      if (error) return done(error, 0);
      shake_hands(done);
    });
  });
}

// What was decrypted before the gateway's goodbye is still to be read.
void Channel::receive(Completion done) {
  socket_.async_read_some(boost::asio::buffer(landing_),
                          [this, done = std::move(done)](const Failure& error, std::size_t count) {
                            if (error) return done(error, 0);
                            const Status status = tls_->decrypt({landing_.data(), count}, unread_);
                            if (status || tls_->has_ended()) return done({}, count);
                            tls_failure_ = status.error().message;
                            done(make_error_code(boost::system::errc::protocol_error), 0);
                          });
}

void Channel::read_plain(boost::asio::mutable_buffer into, Completion done) {
  if (unread_.empty() && into.size() > 0) {
    return receive([this, into, done = std::move(done)](const Failure& error, std::size_t) {
      if (error) return done(error, 0);
      read_plain(into, done);
    });
  }
  const std::size_t count = boost::asio::buffer_copy(into, boost::asio::buffer(unread_));
  unread_.erase(0, count);
  boost::asio::post(get_executor(), [done = std::move(done), count] { done({}, count); });
}

void Channel::write_plain(std::string_view plain, Completion done) {
  leaving_ = tls_->encrypt(plain);
  boost::asio::async_write(
      socket_, boost::asio::buffer(leaving_),
      [done = std::move(done), count = plain.size()](const Failure& error, std::size_t /*sent*/) {
        done(error, error ? 0 : count);
      });
}

}  // namespace tenure::client
