// Mutual TLS for node links. Each end must show a certificate that the cluster's CA signed, and the
// one that is dialled must also be the host that was dialled.
#pragma once

#include "cluster-config/config.hpp"
#include "support/tls/pipe.hpp"

namespace tenure::actors {

using TlsContext = tls::Context;
using TlsPipe = tls::Pipe;

// The error names the file that cannot be used.
inline Result<TlsContext> load_tls(const config::Tls& files) {
  return tls::mutual_context(files.ca_file, files.cert_file, files.key_file);
}

}  // namespace tenure::actors
