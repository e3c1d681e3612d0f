#include "storage/lease/etcd_keys.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <algorithm>
#include <thread>

#include "cluster-config/readers.hpp"
#include "support/process/descriptor.hpp"
#include "support/tls/certificates.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

namespace fs = std::filesystem;

constexpr Millis turn_poll{5};
constexpr int turn_polls = 6000;

fs::path keys_folder(const config::Node& node) {
  return node.data / "etcd-keys";
}

fs::path authority_file(const config::Node& node) {
  return keys_folder(node) / "authority.pem";
}

Error cannot_write_keys(const fs::path& path, const std::error_code& cause) {
  return {Code::bad_request, "cannot write " + quote(path.string()) + ": " + cause.message() +
                                 R"(; set the node's "data" to a folder that it may write)"};
}

// Not synced: a power cut stops all the nodes, and a file that it spoils is passed over.
Status write_private(const fs::path& file, std::string_view content) {
  const std::string draft = file.string() + ".new";
  const process::Descriptor out(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  errno = out.get() < 0 ? errno : ENOSPC;
  if (out.get() >= 0 && write(out.get(), content.data(), content.size()) == std::ssize(content) &&
      rename(draft.c_str(), file.c_str()) == 0) {
    return {};
  }
  return cannot_write_keys(file, {errno, std::generic_category()});
}

// So that nodes which start together do not each make an authority. The lock is on the nearest
// folder that has all data directories, which is there whichever of them is not.
Result<process::Descriptor> await_turn(const config::Config& config, const config::Node& self) {
  fs::path folder = self.data;
  const auto is_inside = [&](const config::Node& node) {
    return std::ranges::mismatch(folder, node.data).in1 == folder.end();
  };
  while (folder.has_relative_path() &&
         (!std::ranges::all_of(config.nodes, is_inside) || access(folder.c_str(), R_OK) != 0)) {
    folder = folder.parent_path();
  }
  process::Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int poll = 0; poll < turn_polls; ++poll) {
    // A file system may have no locks. Nodes that start one after the other need none.
    if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return lock;
    std::this_thread::sleep_for(turn_poll);
  }
  return Error{Code::bad_request, "another program keeps " + quote(folder.string()) +
                                      " locked; end it, or put the data directories elsewhere"};
}

// The file holds the certificate, and then the key.
tls::KeyPair split_authority(const std::string& text) {
  const std::size_t key = std::min(text.find("-----BEGIN", 1), text.size());
  return {text.substr(0, key), text.substr(key)};
}

// etcd checks a member's certificate against the address that it dials from, too.
Result<tls::KeyPair> certificate_for(const config::Node& node, const std::string& authority) {
  tls::Subject subject{node.name, {"localhost", "127.0.0.1", "::1"}, true, tls::timeless};
  for (const auto& address : {node.etcd_client, node.etcd_peer}) {
    if (address && std::ranges::count(subject.hosts, address->host) == 0) {
      subject.hosts.push_back(address->host);
    }
  }
  return tls::make_certificate(split_authority(authority), subject);
}

// The one that most nodes have, so that a damaged file or a directory from elsewhere gives way.
Result<std::string> shared_authority(const config::Config& config) {
  std::vector<std::string> found;
  const config::Node* closed = nullptr;
  for (const config::Node& node : config.nodes) {
    const fs::path file = authority_file(node);
    const Result<std::string> text = config::read_small_file(file);
    if (text && certificate_for(node, *text)) found.push_back(*text);
    if (access(file.c_str(), R_OK) != 0 && errno == EACCES) closed = &node;
  }
  if (!found.empty()) {
    return *std::ranges::max_element(
        found, {}, [&](const std::string& each) { return std::ranges::count(found, each); });
  }
  if (closed != nullptr) {
    return Error{Code::bad_request, "this user may not read " +
                                        quote(authority_file(*closed).string()) +
                                        ", the key to the managed etcd; run all nodes as one "
                                        "user, or add [tls] and run `tenure certs`"};
  }
  const Result<tls::KeyPair> made = tls::make_authority("tenure-etcd", tls::timeless);
  if (!made) return made.error();
  return made->certificate + made->key;
}

}  // namespace

std::optional<config::Tls> etcd_tls(const config::Config& config, const config::Node& node) {
  if (config.tls || !config.etcd.managed) return config.tls;
  const fs::path folder = keys_folder(node);
  return config::Tls{folder / "ca.pem", folder / "node.pem", folder / "node.pem"};
}

Status provide_etcd_keys(const config::Config& config, const config::Node& node) {
  const std::optional<config::Tls> files = etcd_tls(config, node);
  if (config.tls || !files) return {};
  std::error_code failure;
  fs::create_directories(keys_folder(node), failure);
  if (failure) return cannot_write_keys(keys_folder(node), failure);
  const Result<process::Descriptor> turn = await_turn(config, node);
  if (!turn) return turn.error();
  const Result<std::string> authority = shared_authority(config);
  if (!authority) return authority.error();
  const Result<tls::KeyPair> own = certificate_for(node, *authority);
  if (!own) return own.error();
  Status written = write_private(authority_file(node), *authority);
  if (written) written = write_private(files->ca_file, split_authority(*authority).certificate);
  if (written) written = write_private(files->cert_file, own->certificate + own->key);
  return written;
}

}  // namespace tenure::lease
