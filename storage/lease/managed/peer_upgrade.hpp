// Moves a member that was founded without TLS over to it.
//
// Members dial each other by the URLs in etcd's own data, and it takes a quorum to change one. So
// such a member first runs with a plain peer port, has its URL changed, and is then restarted. Two
// members work together if either can dial the other, so they may do this in any order, and one
// that was down meanwhile does it later.
#pragma once

#include "storage/lease/etcd/etcd_loop.hpp"

namespace tenure::lease {

// Of a member that has data.
bool has_plain_peer_url(const config::Node& node);
// Notes durably, among the member's data, that its URL is https.
Status note_secure_peer_url(const config::Node& node);

// One try, running `loop`, while the member runs with a plain peer port. Succeeds once etcd has
// the new URL. `corrupt` says that the data is an old copy, of a member since replaced.
Status upgrade_peer_url(EtcdLoop& loop, const config::Config& config, const config::Node& self);

}  // namespace tenure::lease
