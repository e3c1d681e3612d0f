#include "actors/gateway/sign_in.hpp"

#include <openssl/crypto.h>
#include <strings.h>

namespace tenure::actors {
namespace {

bool is_admin_token(const config::Auth& auth, std::string_view token) {
  return !token.empty() && token.size() == auth.admin_token.size() &&
         CRYPTO_memcmp(token.data(), auth.admin_token.data(), token.size()) == 0;
}

}  // namespace

Result<SignIn> SignIn::create(const config::Config& config) {
  if (config.auth.mode == config::Auth::Mode::anonymous) return SignIn(config);
  return Error{Code::bad_request,
               "[auth] mode is \"required\" (the default), but this build cannot verify tokens; "
               "set mode = \"anonymous\""};
}

Result<Caller> SignIn::check(const std::optional<UserId>& user,
                             const std::optional<std::string>& token, Timestamp /*now*/) const {
  const config::Auth& auth = config_->auth;
  if (token && is_admin_token(auth, *token)) return Caller{user.value_or(""), true};
  if (token) return Error{Code::unauthenticated, "the token is not valid"};
  if (user && auth.mode == config::Auth::Mode::anonymous) return Caller{*user};
  return Error{Code::unauthenticated,
               "say who you are: \"user\" or \"token\" in hello, or the X-Tenure-User or "
               "Authorization header"};
}

Result<std::optional<std::string>> bearer_token(std::string_view header) {
  constexpr std::string_view scheme = "Bearer ";
  if (header.empty()) return std::nullopt;
  const std::size_t start = header.find_first_not_of(' ', scheme.size());
  if (start == std::string_view::npos ||
      strncasecmp(header.data(), scheme.data(), scheme.size()) != 0) {
    return Error{Code::unauthenticated, "the Authorization header must be \"Bearer <token>\""};
  }
  return std::string(header.substr(start));
}

}  // namespace tenure::actors
