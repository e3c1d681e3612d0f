#include "cluster-config/validate.hpp"

#include <algorithm>

#include "cluster-config/topology.hpp"
#include "cluster-config/validate_outside.hpp"
#include "wire/text.hpp"

namespace tenure::config {
namespace {

constexpr std::size_t managed_members = 3;
constexpr int heartbeats_to_suspect = 3;
constexpr int usual_heartbeats_to_suspect = 6;

// An address that a node listens on.
struct Port {
  const Node* node;
  Place place;
  Address address;

  std::string describe() const {
    return place.key + " " + quote(address.to_string()) + " of node " + quote(node->name);
  }
};

std::vector<Port> ports_of(const Config& config) {
  std::vector<Port> ports;
  for (std::size_t i = 0; i < config.nodes.size(); ++i) {
    const Node& node = config.nodes[i];
    const auto add = [&](const char* key, const std::optional<Address>& address) {
      if (address) ports.push_back({&node, {node_section(i), key}, *address});
    };
    add("gateway", node.gateway);
    add("peer", node.peer);
    add("etcd_client", node.etcd_client);
    add("etcd_peer", node.etcd_peer);
  }
  return ports;
}

// Told by the peer address, since a gateway's may be a wildcard.
bool share_a_host(const Node& one, const Node& other) {
  return &one == &other || one.peer->host == other.peer->host ||
         (one.peer->is_loopback() && other.peer->is_loopback());
}

bool collide(const Port& one, const Port& other) {
  if (one.address.port != other.address.port) return false;
  const auto is_wildcard = [](const Address& at) {
    return at.host == "0.0.0.0" || at.host == "::";
  };
  const auto host = [](const Address& at) {
    return at.host == "localhost" ? "127.0.0.1" : at.host;
  };
  const bool same_host = share_a_host(*one.node, *other.node);
  if (is_wildcard(one.address) || is_wildcard(other.address)) return same_host;
  return host(one.address) == host(other.address) && (same_host || !one.address.is_loopback());
}

Status settle_copies(Config& config, const Source& source) {
  Cluster& cluster = config.cluster;
  const Place copies{"cluster", "copies"};
  const Place min_copies{"cluster", "min_copies"};
  if (!source.has(copies)) cluster.copies = std::min(cluster.copies, config.nodes.size());
  if (!source.has(min_copies)) cluster.min_copies = std::min(cluster.min_copies, cluster.copies);
  if (cluster.copies > config.nodes.size()) {
    return source.error(copies, R"("copies" is )" + std::to_string(cluster.copies) +
                                    ", above the number of nodes; add nodes, or lower it to " +
                                    std::to_string(config.nodes.size()));
  }
  if (cluster.min_copies > cluster.copies) {
    return source.error(min_copies, R"("min_copies" is )" + std::to_string(cluster.min_copies) +
                                        R"(, above "copies"; lower it to )" +
                                        std::to_string(cluster.copies));
  }
  return {};
}

Status settle_etcd(Config& config, const Source& source) {
  Etcd& etcd = config.etcd;
  if (!is_cluster(config)) etcd = {};
  if (etcd.managed && !etcd.endpoints.empty()) {
    return source.error({"etcd", "endpoints"},
                        R"([etcd] has both "managed = true" and "endpoints"; keep one of them)");
  }
  if (is_cluster(config) && !etcd.managed && etcd.endpoints.empty()) {
    return source.error({source.has({"etcd"}) ? "etcd" : node_section(1)},
                        R"(several nodes need etcd; under [etcd], set "managed = true" or list )"
                        R"(the "endpoints" of an existing etcd)");
  }
  for (std::size_t i = 0; i < config.nodes.size(); ++i) {
    Node& node = config.nodes[i];
    if (!etcd.managed || i >= managed_members) {
      node.etcd_client = node.etcd_peer = std::nullopt;
    } else if (node.etcd_client && node.etcd_peer) {
      etcd.endpoints.push_back(Url{true, *node.etcd_client}.to_string());
    } else {
      return source.error({node_section(i)},
                          "node " + quote(node.name) + " has no " +
                              quote(node.etcd_client ? "etcd_peer" : "etcd_client") +
                              "; add that address, as the first three nodes run the managed etcd");
    }
  }
  return {};
}

Status settle_nodes(Config& config, const Source& source) {
  std::vector<Node>& nodes = config.nodes;
  if (!is_cluster(config)) nodes[0].peer.reset();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::string section = node_section(i);
    const std::string subject = "node " + quote(nodes[i].name);
    if (is_cluster(config) && !nodes[i].peer) {
      return source.error({section}, subject + R"( has no "peer"; add the address at which the )"
                                               "other nodes reach it");
    }
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (nodes[earlier].name == nodes[i].name) {
        return source.error({section, "name"},
                            subject + " is already on line " +
                                std::to_string(source.line({node_section(earlier), "name"})) +
                                "; give each node its own name");
      }
      if (nodes[earlier].data == nodes[i].data && share_a_host(nodes[earlier], nodes[i])) {
        return source.error({section, "data"}, subject + " has the data folder of node " +
                                                   quote(nodes[earlier].name) +
                                                   " on the same host; give each its own folder");
      }
    }
  }
  return {};
}

Status check_ports(Config& config, const Source& source) {
  const std::vector<Port> ports = ports_of(config);
  for (auto port = ports.begin(); port != ports.end(); ++port) {
    const auto earlier =
        std::find_if(ports.begin(), port, [&](const Port& each) { return collide(each, *port); });
    if (earlier == port) continue;
    return source.error(port->place, port->describe() + " is taken by " + earlier->describe() +
                                         "; choose another port");
  }
  return {};
}

Status check_private_links(Config& config, const Source& source) {
  std::vector<Port> links = ports_of(config);
  std::erase_if(links, [](const Port& port) { return port.place.key == "gateway"; });
  const bool one_host = std::ranges::all_of(
      config.nodes, [&](const Node& node) { return share_a_host(node, config.nodes.front()); });
  for (const Port& link : links) {
    if (!link.address.is_loopback() && !config.tls) {
      return source.error(link.place, link.describe() +
                                          " is off loopback, which needs mutual TLS; add [tls] "
                                          "with ca_file, cert_file and key_file");
    }
    if (link.address.is_loopback() && !one_host) {
      return source.error(link.place, link.describe() +
                                          " is on loopback, where other hosts cannot reach it; "
                                          "use the host's own name or address");
    }
  }
  for (const std::string& endpoint : config.etcd.endpoints) {
    const Url url = *parse_url(endpoint);
    if (url.address.is_loopback() || (url.https && config.tls)) continue;
    return source.error({"etcd", "endpoints"},
                        "the endpoint " + quote(endpoint) +
                            " is off loopback, which needs mutual TLS; use https:// and set [tls]");
  }
  return {};
}

Status check_auth(Config& config, const Source& source) {
  for (const char* key : {"admin_token", "hmac_secret", "public_key"}) {
    if (Status once = check_given_once(source, {"auth", key}, "[auth]"); !once) return once;
  }
  const Auth& auth = config.auth;
  if (auth.mode != Auth::Mode::anonymous || auth.allow_anonymous_off_loopback) return {};
  for (const Port& port : ports_of(config)) {
    if (port.place.key != "gateway" || port.address.is_loopback()) continue;
    return source.error(port.place,
                        port.describe() +
                            " is off loopback in anonymous mode, so anyone could act as any user; "
                            R"(under [auth], set mode = "required" or )"
                            "allow_anonymous_off_loopback = true");
  }
  return {};
}

// "change-me" is in the examples, and so known to all, however it is spelled or padded.
bool is_placeholder(std::string_view secret) {
  std::string letters = lower_case(secret);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters.find("changeme") != std::string::npos;
}

Status check_placeholders(Config& config, const Source& source) {
  const std::vector<Port> ports = ports_of(config);
  const auto open = std::ranges::find_if(ports, [](const Port& port) {
    return port.place.key == "gateway" && !port.address.is_loopback();
  });
  if (open == ports.end()) return {};
  for (const auto& [key, secret] :
       {std::pair<std::string, std::string_view>{"admin_token", config.auth.admin_token},
        {"hmac_secret", config.auth.hmac_secret}}) {
    for (const std::string& form : {key, key + "_file", key + "_env"}) {
      if (!source.has({"auth", form}) || !is_placeholder(secret)) continue;
      return source.error({"auth", form},
                          quote(form) + " gives a placeholder that anyone can guess, and " +
                              open->describe() +
                              " is off loopback; make a secret with `openssl rand -hex 32`");
    }
  }
  return {};
}

Status settle_gateway(Config& config, const Source& source) {
  const bool has_cert = source.has({"gateway", "cert_file"});
  if (has_cert != source.has({"gateway", "key_file"})) {
    return source.error({"gateway"}, "[gateway] has no " +
                                         quote(has_cert ? "key_file" : "cert_file") +
                                         "; TLS needs both the certificate and its key");
  }
  if (config.limits.request_burst != 0 && config.limits.requests_per_second == 0) {
    return source.error({"limits", "request_burst"},
                        R"("request_burst" does nothing alone; set "requests_per_second" too)");
  }
  // A page gains nothing from a visitor's browser where it must bring a token, or where anyone can
  // connect anyway.
  const bool trusts_its_machine =
      config.auth.mode == Auth::Mode::anonymous && !config.auth.allow_anonymous_off_loopback;
  if (!source.has({"gateway", "allowed_origins"}) && !trusts_its_machine) {
    config.gateway.allowed_origins = {"*"};
  }
  return {};
}

Status check_timing(Config& config, const Source& source) {
  Timing& timing = config.timing;
  const Place suspect_after{"timing", "suspect_after"};
  if (!source.has(suspect_after)) {
    timing.suspect_after =
        std::max(timing.suspect_after, usual_heartbeats_to_suspect * timing.heartbeat);
  }
  const Millis least = heartbeats_to_suspect * timing.heartbeat;
  if (timing.suspect_after >= least) return {};
  return source.error(suspect_after,
                      R"("suspect_after" is under three heartbeats, so a late one would start a )"
                      "failover; raise it to " +
                          quote(format_duration(least)) + R"( or more, or lower "heartbeat")");
}

}  // namespace

Status settle(Config& config, const Source& source) {
  for (const auto step : {settle_nodes, settle_etcd, settle_copies, check_ports,
                          check_private_links, check_auth, check_placeholders, settle_accounts,
                          check_webhook, check_services, settle_gateway, check_timing}) {
    if (Status done = step(config, source); !done) return done;
  }
  return {};
}

}  // namespace tenure::config
