#include "actors/runtime/links/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <array>

namespace tenure::actors {
namespace {

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "it is unreadable or not PEM";
}

}  // namespace

Result<TlsContext> load_tls(const config::Tls& files) {
  TlsContext context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* raw = context.get();
  const auto unusable = [](const std::filesystem::path& file) {
    return Error{Code::bad_request, "cannot use " + file.string() + ": " + take_openssl_error()};
  };
  if (SSL_CTX_load_verify_file(raw, files.ca_file.c_str()) != 1) return unusable(files.ca_file);
  if (SSL_CTX_use_certificate_chain_file(raw, files.cert_file.c_str()) != 1) {
    return unusable(files.cert_file);
  }
  if (SSL_CTX_use_PrivateKey_file(raw, files.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(raw) != 1) {
    return unusable(files.key_file);
  }
  SSL_CTX_set_min_proto_version(raw, TLS1_3_VERSION);
  SSL_CTX_set_verify(raw, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_num_tickets(raw, 0);
  return context;
}

TlsPipe::TlsPipe(const TlsContext& context, const std::optional<std::string>& dialled_host)
    : ssl_(SSL_new(context.get()), SSL_free) {
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (dialled_host) {
    // It takes an IP address as well as a name.
    invariant(SSL_set1_host(ssl_.get(), dialled_host->c_str()) == 1, "the host to verify is set");
    SSL_set_connect_state(ssl_.get());
    SSL_do_handshake(ssl_.get());
  } else {
    SSL_set_accept_state(ssl_.get());
  }
}

Status TlsPipe::decrypt(std::string_view received, std::string& plain) {
  std::size_t count = 0;
  BIO_write_ex(SSL_get_rbio(ssl_.get()), received.data(), received.size(), &count);
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  ERR_clear_error();
  while (SSL_read_ex(ssl_.get(), record.data(), record.size(), &count) == 1) {
    plain.append(record.data(), count);
  }
  if (SSL_get_error(ssl_.get(), 0) == SSL_ERROR_WANT_READ) return {};
  const long verdict = SSL_get_verify_result(ssl_.get());
  const std::string cause = take_openssl_error();
  return Error{
      Code::unauthenticated,
      "TLS failed: " + (verdict == X509_V_OK ? cause : X509_verify_cert_error_string(verdict))};
}

std::string TlsPipe::encrypt(std::string_view plain) {
  std::size_t count = 0;
  unsent_ += plain;
  if (!unsent_.empty() && SSL_is_init_finished(ssl_.get()) == 1 &&
      SSL_write_ex(ssl_.get(), unsent_.data(), unsent_.size(), &count) == 1) {
    unsent_ = {};
  }
  BIO* output = SSL_get_wbio(ssl_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  BIO_read_ex(output, bytes.data(), bytes.size(), &count);
  return bytes;
}

}  // namespace tenure::actors
