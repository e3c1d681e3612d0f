// One TLS connection, over bytes in memory: the caller owns the socket. For one thread.
#pragma once

#include <optional>
#include <string>

#include "support/tls/context.hpp"

struct ssl_st;

namespace tenure::tls {

class Pipe {
 public:
  // The other end must be `dialled_host`. That is absent at the end that accepted.
  Pipe(const Context& context, const std::optional<std::string>& dialled_host);

  // Appends the plain text that `received` completes. After an error `encrypt` gives only the alert
  // that tells the other end why.
  Status decrypt(std::string_view received, std::string& plain);
  // The bytes to send. Plain text that is given before the handshake ends is held until then.
  std::string encrypt(std::string_view plain);
  // The bytes that tell the other end that nothing more will come.
  std::string say_goodbye();

  bool is_established() const;
  // The other end has said goodbye.
  bool has_ended() const;

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::string unsent_;
};

}  // namespace tenure::tls
