#include "storage/lease/managed/peer_upgrade.hpp"

#include <fcntl.h>

#include "cluster-config/notation.hpp"
#include "storage/lease/managed/command.hpp"
#include "storage/lease/managed/roster.hpp"
#include "support/process/descriptor.hpp"

namespace tenure::lease {
namespace {

constexpr Millis roster_deadline{1000};
// etcd drops a change, with no answer, while that of another member is under way.
constexpr Millis update_deadline{1000};

// etcd warns of a stranger directly in its folder, but not of one here.
std::filesystem::path secure_mark(const config::Node& node) {
  return member_folder(node) / "member" / "PEER-TLS";
}

}  // namespace

bool has_plain_peer_url(const config::Node& node) {
  std::error_code unknown;
  return !std::filesystem::exists(secure_mark(node), unknown) && !unknown;
}

Status note_secure_peer_url(const config::Node& node) {
  namespace fs = std::filesystem;
  const fs::path mark = secure_mark(node);
  std::error_code failure;
  if (fs::exists(mark, failure)) return {};
  fs::create_directories(mark.parent_path(), failure);
  for (const fs::path& folder : {member_folder(node), mark.parent_path()}) {
    fs::permissions(folder, fs::perms::owner_all, failure);
  }
  const process::Descriptor file(open(mark.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (file.get() >= 0) {
    const process::Descriptor folder(open(mark.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (fsync(folder.get()) == 0) return {};
  }
  return Error{Code::unavailable,
               "cannot write " + mark.string() + ": " + std::generic_category().message(errno)};
}

Status upgrade_peer_url(EtcdLoop& loop, const config::Config& config, const config::Node& self) {
  const std::string secure = member_url(*self.etcd_peer);
  const std::string plain = config::Url{false, *self.etcd_peer}.to_string();
  // The others are asked too. If the member was killed just after the change, it may not know of
  // it, and those that have since moved can neither dial it nor be dialled.
  std::vector<HttpRequest> requests{{plain + "/members", {}, roster_deadline}};
  for (const config::Node& node : config.nodes) {
    if (!node.etcd_peer || node.name == self.name) continue;
    requests.push_back({member_url(*node.etcd_peer) + "/members", {}, roster_deadline});
  }
  const std::vector<HttpReply> rosters = loop.call_all(std::move(requests));
  std::uint64_t id = 0;
  for (const Listed& member : members_in(rosters.front().body)) {
    if (member.peer_url == plain || member.peer_url == secure) id = member.id;
  }
  if (id == 0) return Error{Code::unavailable, "it has yet to read its data"};
  for (const HttpReply& roster : rosters) {
    for (const Listed& member : members_in(roster.body)) {
      if (member.peer_url != secure) continue;
      return member.id == id ? Status() : Error{Code::corrupt, "it has been replaced"};
    }
  }
  const HttpReply reply =
      loop.call({member_url(*self.etcd_client) + "/v3/cluster/member/update",
                 Map{{"ID", std::to_string(id)}, {"peerURLs", Array{secure}}}, update_deadline});
  return reply.ok() ? Status() : Error{Code::unavailable, reply.failure};
}

}  // namespace tenure::lease
