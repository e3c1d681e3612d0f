#include "cli/client/target.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "cluster-config/origins.hpp"
#include "support/tls/certificates.hpp"

namespace tenure::cli {
namespace {

constexpr Millis health_timeout{2000};

std::string first_of(const std::string& given, const char* variable, const char* otherwise) {
  if (!given.empty()) return given;
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// The cluster's own authority if that signed the gateway's certificate. Otherwise the certificate's
// file, which holds it and any authorities between it and a public one.
std::string gateways_authority(const config::Config& config) {
  const std::filesystem::path& shown = config.gateway.cert_file;
  return config.tls && tls::has_signed(config.tls->ca_file, shown) ? config.tls->ca_file : shown;
}

Result<client::Url> live_gateway(const config::Config& config, const std::string& file,
                                 const std::string& ca_file) {
  std::string tried;
  std::vector<client::Url> unready;
  std::optional<Error> tls_failure;
  for (const config::Node& node : config.nodes) {
    client::Url url = gateway_url(config, node);
    if (!ca_file.empty()) url.ca_file = ca_file;
    const auto ready = client::http_get(url, "/readyz", {}, health_timeout);
    if (ready && ready->status == 200) return url;
    tried += (tried.empty() ? "" : ", ") + url.authority();
    if (ready) {
      unready.push_back(std::move(url));
    } else if (!tls_failure && ready.error().message.find("TLS") != std::string::npos) {
      tls_failure = ready.error();
    }
  }
  // While one shard moves none is ready, and one that has not joined could answer nothing.
  for (const char* probe : {"/servez", "/healthz"}) {
    for (const client::Url& url : unready) {
      const auto reply = client::http_get(url, probe, {}, health_timeout);
      if (reply && reply->status == 200) return url;
    }
  }
  if (tls_failure) return *tls_failure;
  return Error{Code::unavailable, "no gateway of " + file + " answers (tried " + tried +
                                      "); start them with: tenure cluster --config " + file};
}

}  // namespace

Result<Target> choose_target(const TargetFlags& flags, Unnamed unnamed) {
  Target target;
  std::string token = flags.token;
  auto url = client::parse_url(first_of(flags.url, "TENURE_URL", "http://127.0.0.1:7401"));
  std::string ca_file = first_of(flags.ca_file, "TENURE_CA_FILE", "");
  if (!flags.config.empty()) {
    const auto config = config::load(flags.config);
    if (!config) return config.error();
    if (flags.url.empty()) url = live_gateway(*config, flags.config, ca_file);
    if (ca_file.empty() && !config->gateway.cert_file.empty())
      ca_file = gateways_authority(*config);
    if (token.empty()) token = config->auth.admin_token;
    target.timeout = std::max(target.timeout, 2 * config->timing.request_timeout);
  }
  if (!url) return url.error();
  target.url = *url;
  target.url.ca_file = ca_file;
  token = first_of(token, "TENURE_TOKEN", "");
  // A JWT names its own user, and any other beside it would be refused.
  const bool is_jwt = token.starts_with("ey") && std::ranges::count(token, '.') == 2;
  const bool is_dev = !is_jwt && unnamed == Unnamed::dev;
  target.identity = {first_of(flags.user, "TENURE_USER", is_dev ? "dev" : ""), token};
  return target;
}

Error explain(const Error& error, const Target& target) {
  std::string line(info(error.code).name);
  if (!error.reason.empty()) line += " (" + error.reason + ")";
  if (!error.message.empty()) line += ": " + error.message;
  const bool denied = error.code == Code::forbidden || error.code == Code::unauthenticated;
  if (denied && target.identity.token.empty()) line += "; give --token or --config";
  if (error.code == Code::token_expired) line += "; `tenure token` makes one";
  return Error{error.code, line};
}

client::Url gateway_url(const config::Node& node) {
  client::Url url{node.gateway.host, node.gateway.port};
  if (url.host == "0.0.0.0") url.host = "127.0.0.1";
  if (url.host == "::") url.host = "::1";
  return url;
}

client::Url gateway_url(const config::Config& config, const config::Node& node) {
  client::Url url = gateway_url(node);
  if (const auto named = config::gateway_url_of(config, node)) url.host = named->address.host;
  url.secure = !config.gateway.cert_file.empty();
  if (url.secure) url.ca_file = gateways_authority(config);
  return url;
}

Result<Value> ask_admin(const Target& target, std::string_view op, const Map& fields) {
  const Result<Value> reply = client::post(target.url, target.identity, op, fields, target.timeout);
  if (!reply) return reply.error();
  Result<Value> result = client::result_of(*reply);
  if (!result) return explain(result.error(), target);
  return result;
}

}  // namespace tenure::cli
