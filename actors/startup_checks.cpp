#include "actors/startup_checks.hpp"

#include "actors/gateway/auth/sign_in.hpp"
#include "actors/gateway/transport/options.hpp"
#include "actors/links/sockets.hpp"
#include "actors/links/tls.hpp"
#include "actors/plugins/lifecycle.hpp"
#include "cluster-config/topology.hpp"

namespace tenure::actors {
namespace {

// libcurl would read each only at its first request.
Status check_authorities(const config::Config& config) {
  std::vector<std::filesystem::path> files{config.webhook.ca_file};
  for (const config::Provider& provider : config.auth.providers) files.push_back(provider.ca_file);
  for (const config::Service& service : config.services) files.push_back(service.ca_file);
  for (const std::filesystem::path& file : files) {
    if (file.empty()) continue;
    if (const Result<tls::Context> read = tls::client_context(file); !read) return read.error();
  }
  return {};
}

}  // namespace

Status check_node_config(const config::Config& config) {
  if (const Result<SignIn> sign_in = SignIn::create(config); !sign_in) return sign_in.error();
  if (const auto gateway = transport::options_of(config, config.nodes.front(), false); !gateway) {
    return gateway.error();
  }
  if (config.tls && is_cluster(config)) {
    if (const Result<TlsContext> tls = load_tls(*config.tls); !tls) return tls.error();
  }
  if (Status trusted = check_authorities(config); !trusted) return trusted;
  return Lifecycle::check(config);
}

Status check_own_names(const config::Node& self) {
  const std::optional<config::Address> gateway = self.gateway;
  for (const std::optional<config::Address>* address :
       {&gateway, &self.peer, &self.etcd_client, &self.etcd_peer}) {
    if (!*address || !(*address)->is_named()) continue;
    const Result<Endpoint> endpoint = resolve(**address);
    if (!endpoint) return endpoint.error();
    // An etcd member listens on every interface, so its name may be that of a forwarded port.
    const bool is_bound = address == &gateway || address == &self.peer;
    if (is_bound && !is_local(*endpoint)) {
      return Error{Code::unavailable, (*address)->host + " is not an address of this host"};
    }
  }
  return {};
}

}  // namespace tenure::actors
