#include "cli/token_command.hpp"

#include <iostream>

#include "actors/gateway/token.hpp"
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
  const Timestamp now =
      std::chrono::floor<Millis>(std::chrono::system_clock::now().time_since_epoch()).count();
  const auto token = tokens->issue({options.user, now + life->count()}, now, private_pem);
  if (!token) return token.error();
  std::cout << *token << '\n';
  return {};
}

}  // namespace tenure::cli
