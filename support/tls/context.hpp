// What one end of TLS connections shows and trusts. A context is immutable, so any thread may use
// it. All files are PEM, and an error names the one that cannot be used.
#pragma once

#include <filesystem>
#include <memory>

#include "wire/error.hpp"

struct ssl_ctx_st;

namespace tenure::tls {

using Context = std::shared_ptr<ssl_ctx_st>;

// Between nodes, by TLS 1.3: each end must show a certificate that the authority signed.
Result<Context> mutual_context(const std::filesystem::path& ca_file,
                               const std::filesystem::path& cert_file,
                               const std::filesystem::path& key_file);
// Of a gateway, by TLS 1.2 or later. Clients show no certificate.
Result<Context> server_context(const std::filesystem::path& cert_file,
                               const std::filesystem::path& key_file);
// Trusts the certificates in `ca_file` alone, or the system's if that is empty.
Result<Context> client_context(const std::filesystem::path& ca_file);

// OpenSSL's word for this thread's last failure, which is then forgotten.
std::string take_openssl_error();

}  // namespace tenure::tls
