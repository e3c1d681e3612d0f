// Decides who a client is.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::actors {

struct Caller {
  // Empty for an admin who acts as no user.
  UserId user;
  bool admin = false;
};

// Refuses a mode that this build cannot enforce.
Status check_auth(const config::Auth& auth);

// `user` is the claimed id. The admin token may go with any. Otherwise `unauthenticated`.
Result<Caller> sign_in(const config::Auth& auth, const std::optional<UserId>& user,
                       const std::optional<std::string>& token);

// The token of an Authorization header; none if the header is empty.
Result<std::optional<std::string>> bearer_token(std::string_view header);

}  // namespace tenure::actors
