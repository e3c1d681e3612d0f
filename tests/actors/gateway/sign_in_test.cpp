// Tokens here are made with OpenSSL alone, and share no code with what checks them.
#include "actors/gateway/auth/sign_in.hpp"

#include <openssl/ec.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "tests/support/printing.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

using Catch::Contains;
using KeyPair = std::shared_ptr<EVP_PKEY>;

constexpr Timestamp sign_in_time = 1'700'000'000'000;
const std::string shared_secret = "0123456789abcdef0123456789abcdef";
const std::string operator_token = "the-admin-token-0123456789";
const std::string claims_of_ada = R"({"sub": "ada", "exp": 1700000060})";

KeyPair new_rsa(std::size_t bits) {
  return {EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", bits), EVP_PKEY_free};
}

KeyPair new_ec(const char* curve) {
  return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", curve), EVP_PKEY_free};
}

KeyPair new_pair(const std::string& algorithm) {
  return algorithm == "RS256" ? new_rsa(2048) : new_ec("P-256");
}

std::string pem_of(const KeyPair& key, bool private_half = false) {
  const std::shared_ptr<BIO> out(BIO_new(BIO_s_mem()), BIO_free);
  if (private_half) {
    PEM_write_bio_PrivateKey(out.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  } else {
    PEM_write_bio_PUBKEY(out.get(), key.get());
  }
  std::string pem(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

unsigned char* raw(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::string jwt_part(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string header_for(const std::string& algorithm) {
  return R"({"typ": "JWT", "alg": ")" + algorithm + R"("})";
}

std::string hmac_token(const std::string& claims, const std::string& secret = shared_secret,
                       const std::string& header = header_for("HS256")) {
  std::string text = jwt_part(header) + "." + jwt_part(claims);
  std::string mac(32, '\0');
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), raw(text), text.size(),
       raw(mac), nullptr);
  return text + "." + jwt_part(mac);
}

std::string signed_token(const KeyPair& key, const std::string& algorithm,
                         const std::string& claims = claims_of_ada) {
  std::string text = jwt_part(header_for(algorithm)) + "." + jwt_part(claims);
  const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(512, '\0');
  std::size_t size = signature.size();
  REQUIRE(EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1);
  REQUIRE(EVP_DigestSign(context.get(), raw(signature), &size, raw(text), text.size()) == 1);
  if (EVP_PKEY_is_a(key.get(), "EC") == 1) {
    const unsigned char* der = raw(signature);
    const std::shared_ptr<ECDSA_SIG> numbers(d2i_ECDSA_SIG(nullptr, &der, static_cast<long>(size)),
                                             ECDSA_SIG_free);
    BN_bn2binpad(ECDSA_SIG_get0_r(numbers.get()), raw(signature), 32);
    BN_bn2binpad(ECDSA_SIG_get0_s(numbers.get()), raw(signature) + 32, 32);
    size = 64;
  }
  return text + "." + jwt_part(signature.substr(0, size));
}

SignIn sign_in_with(config::Auth auth) {
  auth.admin_token = operator_token;
  return must(SignIn::create({.auth = std::move(auth)}));
}

Caller bearer_of(const SignIn& sign_in, const std::string& token) {
  return must(sign_in.check(std::nullopt, token, sign_in_time));
}

// The message of an `unauthenticated`.
std::string refusal_of(const SignIn& sign_in, const std::string& token) {
  CAPTURE(token);
  const Error error = error_of(sign_in.check(std::nullopt, token, sign_in_time));
  CHECK(error.code == Code::unauthenticated);
  for (std::size_t at = 0; at + 12 <= token.size(); at += 12) {
    if (error.message.find(token.substr(at, 12)) != token.npos) FAIL(error.message);
  }
  return error.message;
}

std::string fault_of(const config::Auth& auth) {
  return error_of(SignIn::create({.auth = auth})).message;
}

}  // namespace

TEST_CASE("an HS256 token signs its subject in until it expires") {
  const SignIn sign_in = sign_in_with({.hmac_secret = shared_secret});
  const std::string token = hmac_token(claims_of_ada);
  const Caller caller = bearer_of(sign_in, token);
  CHECK(caller.user == "ada");
  CHECK(caller.expires_at == sign_in_time + 60'000);
  CHECK(sign_in.check("ada", token, sign_in_time + 59'999).ok());
  CHECK(error_of(sign_in.check("ada", token, sign_in_time + 60'000)).code == Code::token_expired);
  CHECK(error_of(sign_in.check("bob", token, sign_in_time)).code == Code::unauthenticated);
  CHECK(bearer_of(sign_in, hmac_token(R"({"sub": "ada", "exp": 1700000000.5})")).expires_at ==
        sign_in_time + 500);
  CHECK_THAT(refusal_of(sign_in, hmac_token(R"({"sub": "ada", "exp": 1})", "another secret")),
             Contains("signature"));
}

TEST_CASE("a public key takes tokens of its own algorithm and key alone") {
  const std::string algorithm = GENERATE("RS256", "ES256");
  const std::string other = algorithm == "RS256" ? "ES256" : "RS256";
  const KeyPair key = new_pair(algorithm);
  const SignIn sign_in = sign_in_with({.public_key = pem_of(key)});
  // Some of these have an ECDSA number that starts with a zero byte.
  for (int i = 0; i < (algorithm == "ES256" ? 500 : 1); ++i) {
    REQUIRE(bearer_of(sign_in, signed_token(key, algorithm)).user == "ada");
  }
  CHECK_THAT(refusal_of(sign_in, signed_token(new_pair(algorithm), algorithm)),
             Contains("signature"));
  CHECK_THAT(refusal_of(sign_in, signed_token(key, other)), Contains(algorithm));
  CHECK_THAT(refusal_of(sign_in, hmac_token(claims_of_ada, pem_of(key))), Contains(algorithm));
  CHECK_THAT(refusal_of(sign_in, hmac_token(claims_of_ada, "")), Contains(algorithm));
  const std::string text = jwt_part(header_for(algorithm)) + "." + jwt_part(claims_of_ada) + ".";
  for (const std::size_t size : {0, 63, 64, 256}) {
    refusal_of(sign_in, text + jwt_part(std::string(size, '\0')));
  }

  const SignIn both = sign_in_with({.hmac_secret = shared_secret, .public_key = pem_of(key)});
  CHECK(bearer_of(both, signed_token(key, algorithm)).user == "ada");
  CHECK(bearer_of(both, hmac_token(claims_of_ada)).user == "ada");
  refusal_of(both, hmac_token(claims_of_ada, pem_of(key)));
}

TEST_CASE("a token that is malformed or altered is refused") {
  const SignIn sign_in = sign_in_with({.hmac_secret = shared_secret});
  const std::string good = hmac_token(claims_of_ada);
  for (std::size_t i = 0; i < good.size(); ++i) {
    refusal_of(sign_in, good.substr(0, i));
    for (const char letter : {static_cast<char>(good[i] ^ 1), '\xff', '\0'}) {
      refusal_of(sign_in, std::string(good).replace(i, 1, 1, letter));
    }
  }
  for (const std::string& token : {good + "=", good + ".", good + "A", std::string("..")}) {
    refusal_of(sign_in, token);
  }
  for (const std::string header :
       {R"({"alg": "none"})", R"({"alg": "hs256"})", R"({"alg": "HS512"})", R"({"alg": 1})", "{}",
        "[]", R"({"alg": "HS256", "crit": ["b64"]})"}) {
    refusal_of(sign_in, hmac_token(claims_of_ada, shared_secret, header));
    refusal_of(sign_in, jwt_part(header) + "." + jwt_part(claims_of_ada) + ".");
  }
  CHECK_THAT(refusal_of(sign_in, hmac_token(std::string(token_bytes_limit, ' ') + claims_of_ada)),
             Contains("longer"));
}

TEST_CASE("a token needs a valid user and valid times") {
  const SignIn sign_in = sign_in_with({.hmac_secret = shared_secret});
  const auto fault = [&](const std::string& claims) {
    return refusal_of(sign_in, hmac_token(claims));
  };
  CHECK_THAT(fault("[]"), Contains("object"));
  for (const Value& user :
       {Value(), Value(7), Value(""), Value("a\n"), Value(std::string(257, 'a'))}) {
    CHECK_THAT(fault(to_json(Map{{"sub", user}, {"exp", 1700000060}})), Contains("\"sub\""));
  }
  CHECK_THAT(fault(R"({"sub": "ada"})"), Contains("\"exp\""));
  for (const std::string time : {"\"1700000060\"", "-1", "1e300", "1700000060000"}) {
    CHECK_THAT(fault(R"({"sub": "ada", "exp": )" + time + "}"), Contains("\"exp\""));
    CHECK_THAT(fault(R"({"sub": "ada", "exp": 1700000060, "nbf": )" + time + "}"),
               Contains("\"nbf\""));
  }
  CHECK_THAT(fault(R"({"sub": "ada", "exp": 1700000060, "nbf": 1700000006})"), Contains("yet"));
  bearer_of(sign_in, hmac_token(R"({"sub": "ada", "exp": 1700000060, "nbf": 1700000005})"));
}

TEST_CASE("a token must have the issuer and audience that are set") {
  const SignIn sign_in =
      sign_in_with({.hmac_secret = shared_secret, .issuer = "login", .audience = "game"});
  const auto token = [](const Value& issuer, const Value& audience, int expiry = 1700000060) {
    return hmac_token(
        to_json(Map{{"sub", "ada"}, {"exp", expiry}, {"iss", issuer}, {"aud", audience}}));
  };
  CHECK(bearer_of(sign_in, token("login", "game")).user == "ada");
  CHECK(bearer_of(sign_in, token("login", Array{"shop", "game"})).user == "ada");
  for (const Value& wrong : {Value(), Value("other"), Value(Array{"other"}), Value(Array{})}) {
    CHECK_THAT(refusal_of(sign_in, token(wrong, "game")), Contains("\"iss\""));
    CHECK_THAT(refusal_of(sign_in, token("login", wrong)), Contains("\"aud\""));
  }
  refusal_of(sign_in, token("other", "game", 1));
}

TEST_CASE("a token for some audience is refused where none is set") {
  const SignIn sign_in = sign_in_with({.hmac_secret = shared_secret});
  for (const Value& audience :
       {Value("another-app"), Value(Array{"shop", "game"}), Value(""), Value(Array{}), Value(7)}) {
    const std::string claims = to_json(Map{{"sub", "ada"}, {"exp", 1700000060}, {"aud", audience}});
    CHECK_THAT(refusal_of(sign_in, hmac_token(claims)), Contains("[auth] audience"));
  }
}

TEST_CASE("every public key of a file verifies and can be signed for") {
  const std::vector<std::pair<std::string, KeyPair>> keys{
      {"ES256", new_pair("ES256")}, {"RS256", new_pair("RS256")}, {"ES256", new_pair("ES256")}};
  // As when files are joined: with comments, byte order marks, CRLF, or no line end between them.
  const std::string gap = GENERATE("\n", "", "\r\n# the next key\r\n", "\n\xEF\xBB\xBF");
  config::Auth auth;
  for (const auto& [algorithm, key] : keys) {
    const std::string pem = pem_of(key);
    for (const char letter : pem.substr(0, pem.size() - 1)) {
      if (letter == '\n' && gap.starts_with('\r')) auth.public_key += '\r';
      auth.public_key += letter;
    }
    auth.public_key += gap;
  }
  const SignIn sign_in = sign_in_with(auth);
  const Tokens tokens = must(Tokens::create({.auth = auth}));
  for (const auto& [algorithm, key] : keys) {
    CHECK(bearer_of(sign_in, signed_token(key, algorithm)).user == "ada");
    const auto issued = tokens.issue({"bob", sign_in_time + 1}, sign_in_time, pem_of(key, true));
    CHECK(bearer_of(sign_in, must(issued)).user == "bob");
  }
  CHECK_THAT(refusal_of(sign_in, signed_token(new_pair("ES256"), "ES256")), Contains("signature"));
  CHECK_THAT(refusal_of(sign_in, hmac_token(claims_of_ada)), Catch::EndsWith("ES256 or RS256"));
}

TEST_CASE("no key of a file is passed over") {
  const std::string good = pem_of(new_ec("P-256"));
  const std::string certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  for (const std::string& bad : {pem_of(new_rsa(1024)), pem_of(new_ec("P-256"), true), certificate,
                                 good.substr(0, 60), good.substr(30)}) {
    CAPTURE(bad);
    CHECK_THAT(fault_of({.public_key = good + bad}), Contains("2 keys, and number 2"));
    CHECK_THAT(fault_of({.public_key = bad + good}), Contains("2 keys, and number 1"));
  }
  std::string many;
  for (int i = 0; i < 17; ++i) many += good;
  CHECK_THAT(fault_of({.public_key = many}), Contains("at most 16"));
}

TEST_CASE("only the admin token makes an admin and only anonymous mode takes a bare user") {
  const auto mode = GENERATE(config::Auth::Mode::required, config::Auth::Mode::anonymous);
  const SignIn sign_in = sign_in_with({.mode = mode, .hmac_secret = shared_secret});
  CHECK_FALSE(
      bearer_of(sign_in, hmac_token(R"({"sub": "admin", "exp": 1700000060, "admin": true})"))
          .admin);
  const Caller admin = must(sign_in.check("ada", operator_token, sign_in_time));
  CHECK((admin.admin && admin.user == "ada" && !admin.expires_at));
  CHECK(bearer_of(sign_in, operator_token).user.empty());
  CHECK(sign_in.check("ada", std::nullopt, sign_in_time).ok() ==
        (mode == config::Auth::Mode::anonymous));
  CHECK_FALSE(sign_in.check("ada", operator_token + "x", sign_in_time).ok());
  CHECK_FALSE(sign_in.check(std::nullopt, std::nullopt, sign_in_time).ok());

  const SignIn keyless = must(SignIn::create({.auth = {.mode = config::Auth::Mode::anonymous}}));
  CHECK_THAT(refusal_of(keyless, hmac_token(claims_of_ada, "")), Contains("hmac_secret"));
  refusal_of(keyless, "");
}

TEST_CASE("a key that cannot be used is named with its fault") {
  const KeyPair key = new_ec("P-256");
  CHECK_THAT(fault_of({}), Contains("required") && Contains("hmac_secret"));
  CHECK_THAT(fault_of({.hmac_secret = pem_of(key)}), Contains("hmac_secret is a PEM key"));
  CHECK_THAT(fault_of({.admin_token = shared_secret, .hmac_secret = shared_secret}),
             Contains("admin_token"));
  CHECK_THAT(fault_of({.public_key = shared_secret}), Contains("public_key is not a public key"));
  CHECK_THAT(fault_of({.public_key = pem_of(key, true)}), Contains("is a private key"));
  CHECK_THAT(fault_of({.public_key = pem_of(new_rsa(1024))}), Contains("1024 bits"));
  CHECK_THAT(fault_of({.public_key = pem_of(new_ec("secp256k1"))}), Contains("P-256"));
}

TEST_CASE("an issued token is signed only with the key that the cluster checks") {
  const std::string algorithm = GENERATE("RS256", "ES256");
  const KeyPair key = new_pair(algorithm);
  const config::Auth auth{.public_key = pem_of(key), .issuer = "login", .audience = "game"};
  const Tokens tokens = must(Tokens::create({.auth = auth}));
  const auto issue = [&](const UserId& user, const std::optional<std::string>& pem) {
    return tokens.issue({user, sign_in_time + 1}, sign_in_time, pem);
  };
  const Caller caller = bearer_of(sign_in_with(auth), must(issue("ada", pem_of(key, true))));
  CHECK(caller.user == "ada");
  CHECK(caller.expires_at == sign_in_time + 1000);
  CHECK_FALSE(issue("ada", std::nullopt).ok());
  CHECK_FALSE(issue("ada", pem_of(key)).ok());
  CHECK_FALSE(issue("ada", pem_of(new_ec("P-256"), true)).ok());
  CHECK_FALSE(issue("", pem_of(key, true)).ok());

  CHECK(must(must(Tokens::create({.auth = {.hmac_secret = shared_secret}}))
                 .issue({"ada", 60'000}, 0, std::nullopt)) ==
        hmac_token(R"({"exp":60,"iat":0,"sub":"ada"})", shared_secret,
                   R"({"alg":"HS256","typ":"JWT"})"));
}

}  // namespace tenure::actors
