#include "storage/lease/managed/command.hpp"

#include "cluster-config/notation.hpp"
#include "storage/lease/etcd_keys.hpp"
#include "storage/lease/managed/ports.hpp"

namespace tenure::lease {

std::string member_url(const config::Address& address) {
  return config::Url{true, address}.to_string();
}

Bootstrap founding(const config::Config& config) {
  Bootstrap bootstrap;
  for (const config::Node& node : config.nodes) {
    if (!node.etcd_peer) continue;
    bootstrap.members.push_back(node.name + "=" + member_url(*node.etcd_peer));
  }
  return bootstrap;
}

std::filesystem::path member_folder(const config::Node& node) {
  return node.data / "etcd";
}

std::filesystem::path outdated_member_folder(const config::Node& node) {
  return node.data / "etcd.old";
}

std::vector<std::string> member_command(const std::filesystem::path& program,
                                        const config::Config& config, const config::Node& node,
                                        const Bootstrap& bootstrap) {
  std::string members;
  for (const std::string& member : bootstrap.members) {
    members += (members.empty() ? "" : ",") + member;
  }
  std::vector<std::string> command{
      program,
      "--name=" + node.name,
      "--data-dir=" + member_folder(node).string(),
      "--listen-client-urls=" + member_url(bound_address(*node.etcd_client)),
      "--advertise-client-urls=" + member_url(*node.etcd_client),
      "--listen-peer-urls=" +
          config::Url{!bootstrap.plain_peer, bound_address(*node.etcd_peer)}.to_string(),
      "--initial-advertise-peer-urls=" + member_url(*node.etcd_peer),
      "--initial-cluster=" + members,
      "--initial-cluster-token=tenure-" + config.cluster.name,
      std::string("--initial-cluster-state=") + (bootstrap.existing ? "existing" : "new"),
      "--pre-vote=true",
      "--heartbeat-interval=30",
      "--election-timeout=300",
      "--auto-compaction-mode=revision",
      "--auto-compaction-retention=1000",
      // The default keeps 100,000 entries in memory.
      "--snapshot-count=5000",
      "--logger=zap",
  };
  const config::Tls tls = etcd_tls(config, node).value();
  for (const std::string side : {"--", "--peer-"}) {
    command.push_back(side + "client-cert-auth=true");
    command.push_back(side + "trusted-ca-file=" + tls.ca_file.string());
    command.push_back(side + "cert-file=" + tls.cert_file.string());
    command.push_back(side + "key-file=" + tls.key_file.string());
  }
  return command;
}

// etcd would take settings from ETCD_* and a proxy from HTTP_PROXY, so only PATH is passed on, for
// a `program` that is a script.
std::vector<std::string> member_environment() {
  std::vector<std::string> environment;
  if (const char* path = std::getenv("PATH")) environment.push_back(std::string("PATH=") + path);
#ifdef __aarch64__
  // etcd 3.4 does not start there without it.
  environment.emplace_back("ETCD_UNSUPPORTED_ARCH=arm64");
#endif
  return environment;
}

}  // namespace tenure::lease
