#include "support/tls/context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace tenure::tls {
namespace {

using Path = std::filesystem::path;

Error unusable(const Path& file) {
  return {Code::bad_request, "cannot use " + file.string() + ": " + take_openssl_error()};
}

Context new_context(int least_version) {
  Context context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), least_version);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  // Of TLS 1.2. Those of 1.3 are all like these.
  SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  // Most connections are idle most of the time.
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  // Or else OpenSSL asks the terminal for a key's passphrase.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  return context;
}

Result<Context> showing(Context context, const Path& cert_file, const Path& key_file) {
  SSL_CTX* raw = context.get();
  if (SSL_CTX_use_certificate_chain_file(raw, cert_file.c_str()) != 1) return unusable(cert_file);
  if (SSL_CTX_use_PrivateKey_file(raw, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(raw) != 1) {
    Error error = unusable(key_file);
    error.message += "; give the certificate's own key, with no passphrase";
    return error;
  }
  return context;
}

}  // namespace

std::string take_openssl_error() {
  const unsigned long first = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(first)) return std::generic_category().message(ERR_GET_REASON(first));
  const char* reason = ERR_reason_error_string(first);
  return reason != nullptr ? reason : "it is unreadable or not PEM";
}

Result<Context> mutual_context(const Path& ca_file, const Path& cert_file, const Path& key_file) {
  Context context = new_context(TLS1_3_VERSION);
  if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) != 1) return unusable(ca_file);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return showing(std::move(context), cert_file, key_file);
}

Result<Context> server_context(const Path& cert_file, const Path& key_file) {
  Context context = new_context(TLS1_2_VERSION);
  // Clients resume by tickets, which cost the gateway no memory.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  return showing(std::move(context), cert_file, key_file);
}

Result<Context> client_context(const Path& ca_file) {
  Context context = new_context(TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
    return context;
  }
  if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) != 1) return unusable(ca_file);
  // So the file may also hold the gateway's own certificate.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
  return context;
}

}  // namespace tenure::tls
