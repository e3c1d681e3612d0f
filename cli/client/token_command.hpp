// `tenure token`: prints a JWT that the gateways of a config file accept.
#pragma once

#include "cli/command.hpp"
#include "cluster-config/config.hpp"

namespace tenure::cli {

struct TokenOptions {
  UserId user;
  // A duration, as the config file writes them.
  std::string expires = "1h";
  // A file's path. Empty signs with the shared secret.
  std::string private_key;
};

Status run_token(const std::filesystem::path& config, const TokenOptions& options);

Command token_command();

}  // namespace tenure::cli
