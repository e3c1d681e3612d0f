// The command line and environment of a managed member. Pure.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::lease {

// What a member starts from. One with data ignores all but `plain_peer`.
struct Bootstrap {
  // Whether the member was added to a running etcd, and is not one of its founders.
  bool existing = false;
  // "name=peer URL" of every member, this one included.
  std::vector<std::string> members;
  // Whether the others still know it by an http:// URL (peer_upgrade.hpp).
  bool plain_peer = false;

  bool operator==(const Bootstrap&) const = default;
};

std::string member_url(const config::Address& address);
Bootstrap founding(const config::Config& config);

std::filesystem::path member_folder(const config::Node& node);
// Where its data is put when the others have no use for it.
std::filesystem::path outdated_member_folder(const config::Node& node);
std::vector<std::string> member_command(const std::filesystem::path& program,
                                        const config::Config& config, const config::Node& node,
                                        const Bootstrap& bootstrap);
std::vector<std::string> member_environment();

}  // namespace tenure::lease
