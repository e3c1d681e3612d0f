#include "cli/ops/certs_command.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <iostream>
#include <set>

#include "cluster-config/origins.hpp"
#include "cluster-config/outline.hpp"
#include "cluster-config/readers.hpp"
#include "support/process/descriptor.hpp"
#include "support/tls/certificates.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

using CertPath = std::filesystem::path;

constexpr int authority_days = 7300;
constexpr mode_t for_owner = 0600;
constexpr mode_t for_anyone = 0644;

struct CertsOptions {
  std::string config;
  std::string out;
  std::vector<std::string> hosts;
  std::int64_t days = 825;
};

// The first failure is kept, and nothing is written after it.
class CertsMaker {
 public:
  CertsMaker(CertsOptions options, config::Outline outline)
      : options_(std::move(options)),
        outline_(std::move(outline)),
        beside_(std::filesystem::absolute(options_.config).parent_path().lexically_normal()),
        out_(options_.out.empty() ? beside_ / "certs" : CertPath(options_.out)),
        in_place_(std::ranges::all_of(outline_.config.nodes, [](const config::Node& node) {
          return !node.peer || node.peer->is_loopback();
        })) {}

  Status run() {
    const std::vector<config::Node>& nodes = outline_.config.nodes;
    for (std::size_t i = 0; i < (in_place_ ? 1 : nodes.size()); ++i) equip(nodes[i]);
    if (!status_) return status_;
    if (!wrote_) std::cout << "Every file is there already.\n";
    if (wrote_ && !in_place_) {
      std::cout << "Copy what is in " << (out_ / "hosts/NODE").string()
                << " to that node's host, beside the config file.\n";
    }
    if (wrote_ && authority_) {
      std::cout << "Keep " << (out_ / "ca.key").string() << " safe, and off the nodes.\n";
    }
    return {};
  }

 private:
  void equip(const config::Node& node) {
    if (const auto file = place_of("tls.ca_file", node); file && !is_there(*file)) {
      write_new(*file, authority().certificate, for_anyone);
    }
    certify(node, "tls");
    certify(node, "gateway");
    for (const char* key : {"auth.admin_token_file", "auth.hmac_secret_file"}) {
      const auto file = place_of(key, node);
      if (!file || is_there(*file)) continue;
      write_new(*file, shared_secret(key), for_owner);
    }
  }

  // Where the file that a key names goes for this node, if the config has that key.
  std::optional<CertPath> place_of(const std::string& key, const config::Node& node) const {
    const auto named = outline_.files.find(key);
    if (named == outline_.files.end()) return std::nullopt;
    if (in_place_) return named->second;
    const CertPath relative = named->second.lexically_relative(beside_);
    const bool is_outside = *relative.begin() == "..";
    return out_ / "hosts" / node.name / (is_outside ? named->second.relative_path() : relative);
  }

  // The one that the cluster has already, here or in any host's folder.
  std::string shared_secret(const std::string& key) {
    if (is_there(outline_.files.at(key))) return read(outline_.files.at(key));
    for (const config::Node& node : outline_.config.nodes) {
      if (const auto file = place_of(key, node); file && is_there(*file)) return read(*file);
    }
    return tls::make_secret() + "\n";
  }

  void certify(const config::Node& node, const std::string& section) {
    const auto cert_file = place_of(section + ".cert_file", node);
    const auto key_file = place_of(section + ".key_file", node);
    if (!cert_file || !key_file || has_pair(*cert_file, *key_file)) return;
    const bool for_links = section == "tls";
    if (const auto trusted = place_of("tls.ca_file", node);
        trusted && for_links && read(*trusted) != authority().certificate) {
      return fail(trusted->string() + " is not the authority in " + out_.string() +
                  "; give that authority's folder by --out");
    }
    const Result<tls::KeyPair> made = tls::make_certificate(
        authority(), {(for_links ? "node " : "gateway ") + node.name, hosts_of(node), for_links,
                      static_cast<int>(options_.days)});
    if (!made) return fail(out_.string() + ": " + made.error().message);
    write_pair(*cert_file, *key_file, *made);
  }

  std::vector<std::string> hosts_of(const config::Node& node) const {
    std::set<std::string> hosts(options_.hosts.begin(), options_.hosts.end());
    hosts.insert({"localhost", "127.0.0.1", "::1"});
    for (const config::Node& each : outline_.config.nodes) {
      if (!in_place_ && each.name != node.name) continue;
      for (const auto& at :
           {std::optional(each.gateway), each.peer, each.etcd_client, each.etcd_peer}) {
        if (at && at->host != "0.0.0.0" && at->host != "::") hosts.insert(at->host);
      }
    }
    return {hosts.begin(), hosts.end()};
  }

  const tls::KeyPair& authority() {
    if (authority_) return *authority_;
    const CertPath cert_file = out_ / "ca.pem";
    const CertPath key_file = out_ / "ca.key";
    if (has_pair(cert_file, key_file)) {
      return authority_.emplace(tls::KeyPair{read(cert_file), read(key_file)});
    }
    const Result<tls::KeyPair> made =
        tls::make_authority("Tenure cluster " + outline_.config.cluster.name, authority_days);
    if (made) {
      write_pair(cert_file, key_file, *made);
    } else {
      fail(made.error().message);
    }
    return authority_.emplace(made ? *made : tls::KeyPair{});
  }

  bool has_pair(const CertPath& cert_file, const CertPath& key_file) {
    const bool has_cert = is_there(cert_file);
    if (has_cert == is_there(key_file)) return has_cert;
    fail((has_cert ? cert_file : key_file).string() + " is there without " +
         (has_cert ? key_file : cert_file).string() + "; put that back, or remove both");
    return true;
  }

  void write_pair(const CertPath& cert_file, const CertPath& key_file, const tls::KeyPair& pair) {
    if (cert_file == key_file) return write_new(key_file, pair.certificate + pair.key, for_owner);
    write_new(key_file, pair.key, for_owner);
    write_new(cert_file, pair.certificate, for_anyone);
  }

  void write_new(const CertPath& file, const std::string& content, mode_t mode) {
    if (!status_) return;
    std::error_code shown_by_open;
    std::filesystem::create_directories(file.parent_path(), shown_by_open);
    const process::Descriptor out(
        open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    const bool written = out &&
                         write(out.get(), content.data(), content.size()) == std::ssize(content) &&
                         fsync(out.get()) == 0;
    if (!written)
      fail("cannot write " + file.string() + ": " + std::generic_category().message(errno));
    if (!out) return;
    // The next run would keep a part of a file as if it were whole.
    if (!written) return void(unlink(file.c_str()));
    std::cout << "made " << file.string() << '\n';
    wrote_ = true;
  }

  std::string read(const CertPath& file) {
    Result<std::string> content = config::read_small_file(file);
    if (content) return *std::move(content);
    fail("cannot read " + file.string() + ": " + content.error().message);
    return {};
  }

  static bool is_there(const CertPath& file) {
    std::error_code absent;
    return std::filesystem::exists(std::filesystem::symlink_status(file, absent));
  }

  void fail(std::string message) {
    if (status_) status_ = Error{Code::bad_request, std::move(message)};
  }

  CertsOptions options_;
  config::Outline outline_;
  CertPath beside_;
  CertPath out_;
  // Every node is on this machine, so the files go where the config names them.
  bool in_place_;
  std::optional<tls::KeyPair> authority_;
  Status status_;
  bool wrote_ = false;
};

Status run_certs(CertsOptions options) {
  Result<config::Outline> outline = config::load_outline(options.config);
  if (!outline) return outline.error();
  if (outline->files.empty()) {
    return Error{Code::bad_request,
                 options.config +
                     " names no certificate or secret file; add [tls] with ca_file, cert_file and "
                     "key_file, or cert_file and key_file under [gateway]"};
  }
  for (std::string& host : options.hosts) {
    const bool is_v6 = std::ranges::count(host, ':') > 1 && !host.starts_with('[');
    const auto address = config::parse_address((is_v6 ? "[" + host + "]" : host) + ":1");
    if (!address) {
      return Error{Code::bad_request,
                   "--host " + quote(host) + " is no host; give a name or an IP address alone"};
    }
    host = address->host;
  }
  return CertsMaker(std::move(options), *std::move(outline)).run();
}

}  // namespace

Command certs_command() {
  const auto given = std::make_shared<CertsOptions>();
  return {
      "certs",
      "Make the certificates and secrets that a config file names",
      R"(It makes an authority for the cluster, and whichever files of [tls], [gateway] and [auth] are
missing. It never overwrites one. For nodes on other hosts the files go in DIR/hosts/NODE.

Example:
  tenure certs --config production.toml --host play.example.com)",
      {config_flag(given->config),
       {"--out", &given->out, "DIR", "The authority's folder (certs, beside the config file)"},
       {"--host", &given->hosts, "NAME", "Another name or address that the certificates cover"},
       {"--days", &given->days, "N", "How long the certificates last (825)", false, 1, 7300}},
      [given] { return run_certs(*given); }};
}

}  // namespace tenure::cli
