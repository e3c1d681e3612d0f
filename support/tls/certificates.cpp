#include "support/tls/certificates.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <memory>

#include "support/tls/context.hpp"
#include "wire/random.hpp"

namespace tenure::tls {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Cert = std::unique_ptr<X509, decltype(&X509_free)>;
using Extensions = std::vector<std::pair<int, std::string>>;

// Hosts' clocks differ, and a certificate from the future is refused.
constexpr long backdated_seconds = 3600;

Bio reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

Cert certificate_in(const Bio& source) {
  return {source ? PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr) : nullptr, X509_free};
}

std::string written_by(const auto& write) {
  const Bio out(BIO_new(BIO_s_mem()), BIO_free);
  write(out.get());
  char* start = nullptr;
  const long size = BIO_get_mem_data(out.get(), &start);
  return {start, static_cast<std::size_t>(size)};
}

bool extend(X509* cert, X509* issuer, const Extensions& extensions) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, cert, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
    const bool added = extension != nullptr && X509_add_ext(cert, extension, -1) == 1;
    X509_EXTENSION_free(extension);
    if (!added) return false;
  }
  return true;
}

bool set_validity(X509* cert, int days) {
  if (days == timeless) {
    return ASN1_TIME_set_string_X509(X509_getm_notBefore(cert), "19700101000000Z") == 1 &&
           ASN1_TIME_set_string_X509(X509_getm_notAfter(cert), "99991231235959Z") == 1;
  }
  return X509_gmtime_adj(X509_getm_notBefore(cert), -backdated_seconds) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(cert), days, 0, nullptr) != nullptr;
}

// With no `issuer` it signs itself.
Result<KeyPair> issue(const std::string& name, int days, const Extensions& extensions, X509* issuer,
                      EVP_PKEY* issuer_key) {
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Cert owned(X509_new(), X509_free);
  X509* cert = owned.get();
  if (issuer == nullptr) {
    issuer = cert;
    issuer_key = key.get();
  }
  const auto* common_name = reinterpret_cast<const unsigned char*>(name.c_str());
  const bool made = key && X509_set_version(cert, X509_VERSION_3) == 1 &&
                    ASN1_INTEGER_set_uint64(X509_get_serialNumber(cert), random_bits() | 1U) == 1 &&
                    set_validity(cert, days) &&
                    X509_NAME_add_entry_by_txt(X509_get_subject_name(cert), "CN", MBSTRING_UTF8,
                                               common_name, -1, -1, 0) == 1 &&
                    X509_set_issuer_name(cert, X509_get_subject_name(issuer)) == 1 &&
                    X509_set_pubkey(cert, key.get()) == 1 && extend(cert, issuer, extensions) &&
                    X509_sign(cert, issuer_key, EVP_sha256()) > 0;
  if (!made) return Error{Code::internal, "cannot make a certificate: " + take_openssl_error()};
  return KeyPair{written_by([&](BIO* out) { PEM_write_bio_X509(out, cert); }),
                 written_by([&](BIO* out) {
                   PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
                 })};
}

}  // namespace

Result<KeyPair> make_authority(const std::string& name, int days) {
  return issue(name, days,
               {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                {NID_key_usage, "critical,keyCertSign,cRLSign"},
                {NID_subject_key_identifier, "hash"}},
               nullptr, nullptr);
}

Result<KeyPair> make_certificate(const KeyPair& authority, const Subject& subject) {
  const Cert issuer = certificate_in(reading(authority.certificate));
  const Key key(PEM_read_bio_PrivateKey(reading(authority.key).get(), nullptr, nullptr, nullptr),
                EVP_PKEY_free);
  if (!issuer || !key || X509_check_private_key(issuer.get(), key.get()) != 1) {
    return Error{Code::bad_request,
                 "the authority's certificate and key are not a pair: " + take_openssl_error()};
  }
  std::string hosts;
  for (const std::string& host : subject.hosts) {
    const bool is_address = host.find(':') != std::string::npos ||
                            host.find_first_not_of("0123456789.") == std::string::npos;
    hosts.append(hosts.empty() ? "" : ",").append(is_address ? "IP:" : "DNS:").append(host);
  }
  return issue(subject.name, subject.days,
               {{NID_basic_constraints, "critical,CA:FALSE"},
                {NID_key_usage, "critical,digitalSignature"},
                {NID_ext_key_usage, subject.dials ? "serverAuth,clientAuth" : "serverAuth"},
                {NID_subject_alt_name, hosts},
                {NID_subject_key_identifier, "hash"},
                {NID_authority_key_identifier, "keyid"}},
               issuer.get(), key.get());
}

bool has_signed(const std::filesystem::path& ca_file, const std::filesystem::path& cert_file) {
  const Cert issuer = certificate_in({BIO_new_file(ca_file.c_str(), "re"), BIO_free});
  const Cert cert = certificate_in({BIO_new_file(cert_file.c_str(), "re"), BIO_free});
  const bool signed_it =
      issuer && cert && X509_verify(cert.get(), X509_get0_pubkey(issuer.get())) == 1;
  ERR_clear_error();
  return signed_it;
}

std::string make_secret() {
  std::string secret;
  for (int part = 0; part < 4; ++part) secret += to_hex(random_bits());
  return secret;
}

}  // namespace tenure::tls
