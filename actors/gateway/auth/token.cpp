#include "actors/gateway/auth/token.hpp"

#include <algorithm>
#include <cmath>

#include "wire/fields.hpp"
#include "wire/json.hpp"

namespace tenure::actors {
namespace {

// The start of the year 10000. A later time was almost certainly written in milliseconds.
constexpr double latest_token_second = 253402300800;

Error bad_token(const std::string& fault) {
  return Error{Code::unauthenticated, "the token " + fault};
}

// Null unless the part is a JSON object.
Value token_part(std::string_view part) {
  const std::optional<std::string> text = from_base64url(part);
  if (!text) return {};
  Result<Value> value = from_json(*text);
  return value && value->kind() == Value::Kind::map ? *std::move(value) : Value();
}

Result<Timestamp> claimed_time(const Value& claims, const std::string& name) {
  const std::optional<double> seconds = claims[name].number();
  if (!seconds || *seconds < 0 || *seconds >= latest_token_second) {
    return bad_token("must have \"" + name + "\" as a number of seconds since 1970");
  }
  return std::llround(*seconds * 1000);
}

std::string algorithms_of(const std::vector<TokenKey>& keys) {
  std::string names;
  for (const TokenKey& key : keys) {
    if (names.find(key.algorithm()) != std::string::npos) continue;
    names.append(names.empty() ? "" : " or ").append(key.algorithm());
  }
  return names;
}

// Nothing if `private_pem` does not belong to the key.
std::optional<std::string> token_signed_for(const TokenKey& key, const Map& payload,
                                            std::string_view private_pem) {
  const std::string text = to_base64url(to_json(Map{{"alg", key.algorithm()}, {"typ", "JWT"}})) +
                           "." + to_base64url(to_json(payload));
  const std::optional<std::string> signature = key.sign(text, private_pem);
  if (!signature) return std::nullopt;
  return text + "." + to_base64url(*signature);
}

}  // namespace

Result<Tokens> Tokens::create(const config::Config& config) {
  const config::Auth& auth = config.auth;
  Tokens tokens;
  tokens.issuer_ = auth.issuer;
  tokens.audience_ = auth.audience;
  tokens.id_bytes_ = config.limits.id_bytes;
  if (!auth.hmac_secret.empty()) {
    Result<TokenKey> key = TokenKey::from_secret(auth.hmac_secret);
    if (!key) return Error{Code::bad_request, "[auth] hmac_secret " + key.error().message};
    tokens.keys_.push_back(*std::move(key));
  }
  if (!auth.public_key.empty()) {
    const Result<std::vector<TokenKey>> keys = TokenKey::all_in_pem(auth.public_key);
    if (!keys) return Error{Code::bad_request, "[auth] public_key " + keys.error().message};
    tokens.keys_.insert(tokens.keys_.end(), keys->begin(), keys->end());
  }
  return tokens;
}

// The claims are not parsed until the signature has been verified.
Result<Value> Tokens::signed_claims(std::string_view token) const {
  if (token.size() > token_bytes_limit) {
    return bad_token("is longer than " + std::to_string(token_bytes_limit) + " bytes");
  }
  const std::size_t first_dot = token.find('.');
  const std::size_t last_dot = token.rfind('.');
  const Value header = token_part(token.substr(0, first_dot));
  if (std::ranges::count(token, '.') != 2 || header.is_null()) {
    return bad_token("is neither a JWT nor the admin token");
  }
  if (keys_.empty()) return bad_token("is a JWT, but [auth] has no hmac_secret or public_key");
  if (header.find("crit") != nullptr) return bad_token("has \"crit\", which is not supported");

  const auto suits = [&](const TokenKey& key) { return header["alg"] == Value(key.algorithm()); };
  if (std::ranges::none_of(keys_, suits)) {
    return bad_token("has the wrong \"alg\"; sign it with " + algorithms_of(keys_));
  }
  const std::optional<std::string> signature = from_base64url(token.substr(last_dot + 1));
  const auto signed_it = [&](const TokenKey& key) {
    return suits(key) && key.verifies(token.substr(0, last_dot), *signature);
  };
  if (!signature || std::ranges::none_of(keys_, signed_it)) {
    return bad_token("has a signature that matches none of this cluster's keys");
  }
  Value claims = token_part(token.substr(first_dot + 1, last_dot - first_dot - 1));
  if (claims.is_null()) return bad_token("has claims that are not a JSON object");
  return claims;
}

Status Tokens::check_parties(const Value& claims) const {
  if (!issuer_.empty() && claims["iss"] != Value(issuer_)) {
    return bad_token("must have the \"iss\" that [auth] issuer names");
  }
  if (audience_.empty()) {
    // RFC 7519, 4.1.3: a token that names its recipients is for them alone.
    if (claims["aud"].is_null()) return {};
    return bad_token(
        "has an \"aud\", so it may be meant for another service; if it is meant for this one, set "
        "[auth] audience to that value");
  }
  if (claims["aud"] == Value(audience_)) return {};
  const auto* audiences = claims["aud"].get_if<Array>();
  if (audiences != nullptr && std::ranges::count(*audiences, Value(audience_)) > 0) return {};
  return bad_token("must have the \"aud\" that [auth] audience names");
}

Result<TokenClaims> Tokens::verify(std::string_view token, Timestamp now) const {
  const Result<Value> claims = signed_claims(token);
  if (!claims) return claims.error();
  if (const Status meant = check_parties(*claims); !meant) return meant.error();
  Fields fields(*claims);
  UserId user = fields.id("sub", id_bytes_);
  if (const Status named = fields.status(); !named) {
    return bad_token("names no valid user: " + named.error().message);
  }
  const Result<Timestamp> expires_at = claimed_time(*claims, "exp");
  if (!expires_at) return expires_at.error();
  if (fields.has("nbf")) {
    const Result<Timestamp> starts_at = claimed_time(*claims, "nbf");
    if (!starts_at) return starts_at.error();
    if (now + token_leeway.count() < *starts_at) {
      return bad_token("is not valid yet; check its \"nbf\" and the issuer's clock");
    }
  }
  if (now >= *expires_at) return Error{Code::token_expired, "the token has expired; get a new one"};
  return TokenClaims{std::move(user), *expires_at};
}

Result<std::string> Tokens::issue(const TokenClaims& claims, Timestamp now,
                                  const std::optional<std::string>& private_pem) const {
  const auto is_wanted = [&](const TokenKey& key) { return key.is_secret() == !private_pem; };
  if (std::ranges::none_of(keys_, is_wanted)) {
    return Error{Code::bad_request,
                 private_pem ? "[auth] has no public_key, so it would refuse such a token"
                 : has_key() ? "[auth] has only a public_key; give its private key to sign with"
                             : "[auth] has no key for tokens; set hmac_secret or public_key"};
  }
  Map payload{{"sub", claims.user}, {"iat", now / 1000}, {"exp", (claims.expires_at + 999) / 1000}};
  if (!issuer_.empty()) payload["iss"] = issuer_;
  if (!audience_.empty()) payload["aud"] = audience_;
  std::optional<std::string> token;
  for (const TokenKey& key : keys_) {
    if (!token && is_wanted(key)) token = token_signed_for(key, payload, private_pem.value_or(""));
  }
  if (!token) {
    return Error{Code::bad_request,
                 "the private key is not the PEM key that belongs to [auth] public_key"};
  }
  const Result<TokenClaims> read_back = verify(*token, now);
  if (!read_back) return Error{Code::bad_request, read_back.error().message};
  if (read_back->user != claims.user) return Error{Code::bad_request, "the user id is not UTF-8"};
  return *token;
}

}  // namespace tenure::actors
