#include "cli/client/token_command.hpp"

#include <iostream>

#include "actors/gateway/auth/token.hpp"
#include "actors/protocol/clocks.hpp"
#include "cluster-config/notation.hpp"
#include "cluster-config/readers.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

constexpr std::chrono::hours longest_token_life{24 * 3650};

Result<Millis> token_life(const std::string& text) {
  const std::optional<Millis> life = config::parse_duration(text);
  if (life && *life >= std::chrono::seconds(1) && *life <= longest_token_life) return *life;
  return config::invalid("--expires is " + quote(text) + "; give a duration from 1s to " +
                         config::format_duration(longest_token_life) + ", such as 15m");
}

}  // namespace

Status run_token(const std::filesystem::path& config, const TokenOptions& options) {
  const Result<Millis> life = token_life(options.expires);
  if (!life) return life.error();
  const Result<config::Config> loaded = config::load(config);
  if (!loaded) return loaded.error();
  const Result<actors::Tokens> tokens = actors::Tokens::create(*loaded);
  if (!tokens) return tokens.error();

  std::optional<std::string> private_pem;
  if (!options.private_key.empty()) {
    Result<std::string> content = config::read_small_file(options.private_key);
    // The path is not shown: it may be the key itself.
    if (!content) return config::invalid("cannot read --private-key: " + content.error().message);
    private_pem = *std::move(content);
  }
  const Timestamp now = actors::wall_now();
  const auto token = tokens->issue({options.user, now + life->count()}, now, private_pem);
  if (!token) return token.error();
  std::cout << *token << '\n';
  return {};
}

Command token_command() {
  const auto config = std::make_shared<std::string>();
  const auto token = std::make_shared<TokenOptions>();
  return {"token",
          "Print a JWT that signs a user in",
          R"(It is signed with the file's hmac_secret, or with the private half of its public_key,
and carries its issuer and audience. No node need be running.

Example:
  tenure token --config cluster.toml --user ada --expires 15m)",
          {config_flag(*config),
           {"--user", &token->user, "ID", "The user's id", true},
           {"--expires", &token->expires, "DURATION", "How long it lasts, such as 90s or 24h (1h)"},
           {"--private-key", &token->private_key, "FILE", "Sign with this PEM key"}},
          [config, token] { return run_token(*config, *token); }};
}

}  // namespace tenure::cli
