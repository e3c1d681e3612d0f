// Mutual TLS for node links, over bytes in memory. Each end must show a certificate that the
// cluster's CA signed, and the one that is dialled must also be the host that was dialled.
#pragma once

#include <memory>

#include "cluster-config/config.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace tenure::actors {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// The error names the file that cannot be used.
Result<TlsContext> load_tls(const config::Tls& files);

// One connection. For one thread.
class TlsPipe {
 public:
  // `dialled_host` is absent at the end that accepted.
  TlsPipe(const TlsContext& context, const std::optional<std::string>& dialled_host);

  // Appends the plain text that `received` completes. After an error the pipe is useless.
  Status decrypt(std::string_view received, std::string& plain);
  // The bytes to send. Plain text that is given before the handshake ends is held until then.
  std::string encrypt(std::string_view plain);

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::string unsent_;
};

}  // namespace tenure::actors
