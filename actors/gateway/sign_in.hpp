// Decides who a client is.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::actors {

struct Caller {
  // Empty for an admin who acts as no user.
  UserId user;
  bool admin = false;
  std::optional<Timestamp> expires_at;
};

class SignIn {
 public:
  // Refuses a mode that this build cannot enforce. `config` must outlive it.
  static Result<SignIn> create(const config::Config& config);

  // `user` is the claimed id. The admin token may go with any. Otherwise `unauthenticated`.
  Result<Caller> check(const std::optional<UserId>& user, const std::optional<std::string>& token,
                       Timestamp now) const;

 private:
  explicit SignIn(const config::Config& config) : config_(&config) {}

  const config::Config* config_;
};

// The token of an Authorization header; none if the header is empty.
Result<std::optional<std::string>> bearer_token(std::string_view header);

}  // namespace tenure::actors
