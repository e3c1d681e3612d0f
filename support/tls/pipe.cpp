#include "support/tls/pipe.hpp"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <array>

namespace tenure::tls {
namespace {

// A memory BIO never shrinks, so one that has held more than this is replaced.
constexpr std::size_t idle_bio_bytes = 8192;

bool is_ip_address(const std::string& host) {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

}  // namespace

Pipe::Pipe(const Context& context, const std::optional<std::string>& dialled_host)
    : ssl_(SSL_new(context.get()), SSL_free) {
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (dialled_host) {
    // It takes an IP address as well as a name.
    invariant(SSL_set1_host(ssl_.get(), dialled_host->c_str()) == 1, "the host to verify is set");
    // A proxy picks its certificate by this name.
    if (!is_ip_address(*dialled_host)) SSL_set_tlsext_host_name(ssl_.get(), dialled_host->c_str());
    SSL_set_connect_state(ssl_.get());
    SSL_do_handshake(ssl_.get());
  } else {
    SSL_set_accept_state(ssl_.get());
  }
}

Status Pipe::decrypt(std::string_view received, std::string& plain) {
  std::size_t count = 0;
  BIO_write_ex(SSL_get_rbio(ssl_.get()), received.data(), received.size(), &count);
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  ERR_clear_error();
  while (SSL_read_ex(ssl_.get(), record.data(), record.size(), &count) == 1) {
    plain.append(record.data(), count);
  }
  const int outcome = SSL_get_error(ssl_.get(), 0);
  if (outcome == SSL_ERROR_WANT_READ) {
    if (received.size() > idle_bio_bytes && BIO_ctrl_pending(SSL_get_rbio(ssl_.get())) == 0) {
      SSL_set0_rbio(ssl_.get(), BIO_new(BIO_s_mem()));
    }
    return {};
  }
  if (outcome == SSL_ERROR_ZERO_RETURN) {
    return Error{Code::unavailable, "the other end closed the connection"};
  }
  // OpenSSL marks a fatal alert as it does a goodbye.
  SSL_set_shutdown(ssl_.get(), SSL_get_shutdown(ssl_.get()) & ~SSL_RECEIVED_SHUTDOWN);
  const long verdict = SSL_get_verify_result(ssl_.get());
  const std::string cause = take_openssl_error();
  return Error{
      Code::unauthenticated,
      "TLS failed: " + (verdict == X509_V_OK ? cause : X509_verify_cert_error_string(verdict))};
}

std::string Pipe::encrypt(std::string_view plain) {
  std::size_t count = 0;
  unsent_ += plain;
  if (!unsent_.empty() && is_established() &&
      SSL_write_ex(ssl_.get(), unsent_.data(), unsent_.size(), &count) == 1) {
    std::string().swap(unsent_);
  }
  BIO* output = SSL_get_wbio(ssl_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  BIO_read_ex(output, bytes.data(), bytes.size(), &count);
  if (bytes.size() > idle_bio_bytes && is_established()) {
    SSL_set0_wbio(ssl_.get(), BIO_new(BIO_s_mem()));
  }
  return bytes;
}

std::string Pipe::say_goodbye() {
  if (is_established()) SSL_shutdown(ssl_.get());
  return encrypt({});
}

bool Pipe::is_established() const {
  return SSL_is_init_finished(ssl_.get()) == 1;
}

bool Pipe::has_ended() const {
  return (SSL_get_shutdown(ssl_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

}  // namespace tenure::tls
