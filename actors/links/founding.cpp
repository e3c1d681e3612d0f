#include "actors/links/founding.hpp"

#include <poll.h>

#include "actors/links/sockets.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

// Whether a node has started, which shows at its peer port before anything that takes time.
class StartProbe {
 public:
  explicit StartProbe(config::Address peer) : peer_(std::move(peer)) {}

  bool operator()() {
    if (started_ && steady_now() < next_try_) return true;
    next_try_ = steady_now() + probe_gap;
    const Result<Endpoint> endpoint = resolve(peer_);
    const Socket socket = endpoint ? dial(*endpoint) : Socket();
    pollfd wanted{socket.get(), POLLOUT};
    // Silence changes nothing: a node that is slow to start leaves these tries in its backlog.
    if (!socket || poll(&wanted, 1, static_cast<int>(probe_gap.count())) == 1) {
      started_ = wanted.revents == POLLOUT;
    }
    return started_;
  }

 private:
  static constexpr Millis probe_gap{1000};

  config::Address peer_;
  bool started_ = false;
  Millis next_try_{0};
};

}  // namespace

Result<lease::Founding> founding_of(const config::Config& config, const storage::Database& store) {
  const storage::Identity& identity = store.identity();
  const config::Node& first = config.nodes.front();
  lease::Founding founding;
  if (first.name != identity.node) founding.must_wait = StartProbe(*first.peer);
  if (!identity.single_node) return founding;
  if (first.name != identity.node) {
    return Error{Code::bad_request, "node " + quote(identity.node) +
                                        " has the data of a single node; to grow it into a "
                                        "cluster, make it the first [[node]] of the config"};
  }
  for (ShardId shard; shard.value < identity.shards; shard = shard.next()) {
    replication::Lease lease = store.lease(shard);
    if (lease.record.epoch > Epoch{0}) founding.records.push_back(std::move(lease));
  }
  // The same after a crash in the middle of the import, and another once the store has run alone
  // again: it then has writes that a cluster grown from its earlier state lacks.
  founding.cluster_id = to_hex(hash_of(pack(identity) + pack(founding.records)));
  return founding;
}

}  // namespace tenure::actors
