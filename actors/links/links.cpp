#include "actors/links/links.hpp"

#include <spdlog/spdlog.h>

#include "cluster-config/notation.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

constexpr Millis dial_interval{30};
// After a name was not found, so that a peer that is away does not flood the name server.
constexpr Millis failed_lookup_rest{250};
constexpr Millis own_lookup_interval{2000};
// Long enough for a peer that has the right address to have dialled.
constexpr Millis dial_back_after{1000};
// Between two ticks of a node that has not been held up.
constexpr Millis longest_usual_gap{50};
// A handshake takes several round trips.
constexpr Millis least_time_to_greet{1000};
// Of one socket, before the others get their turn.
constexpr int reads_in_a_row = 8;
// Connections that have not said who they are.
constexpr std::size_t max_strangers = 128;

}  // namespace

struct Links::Hello {
  std::uint64_t protocol = 0;
  std::uint64_t format = 0;
  std::string cluster_id;
  NodeName node;
  replication::StoreId store;
  // Whom the node that dialled means to reach. A stale name may lead to another.
  NodeName to;

  static auto fields(auto& self) {
    return std::tie(self.protocol, self.format, self.cluster_id, self.node, self.store, self.to);
  }
};

Links::Links(LinksSetup setup, Surroundings around)
    : setup_(std::move(setup)), around_(std::move(around)), listening_since_(around_.now()) {
  on(setup_.members);
}

Status Links::start() const {
  if (setup_.poller.watch(setup_.listener, listener_handle)) return {};
  return Error{Code::internal, "cannot wait for connections to the peer port"};
}

void Links::receive(LinksInput input) {
  std::visit([this](auto& message) { on(std::move(message)); }, input);
}

void Links::flush() {
  for (auto& [handle, connection] : connections_) connection.write_out();
}

void Links::close() {
  connections_.clear();
  setup_.listener = Socket();
}

void Links::on(const lease::Members& members) {
  for (auto& [peer, remote] : remotes_) remote.is_member = false;
  for (const replication::NodeEntry& node : members->nodes) {
    const std::optional<config::Address> address = config::parse_address(node.peer);
    if (node.name == setup_.identity.node && address)
      own_name_ = address->is_named() ? address : std::nullopt;
    if (node.name == setup_.identity.node || members->find(node.name) == nullptr || !address)
      continue;
    remotes_[node.name].address = *address;
    remotes_[node.name].is_member = true;
  }
  // A lookup that is under way would block its destructor.
  std::erase_if(remotes_, [](const auto& known) {
    const Remote& remote = known.second;
    return !remote.is_member && !remote.connection &&
           (!remote.lookup.valid() ||
            remote.lookup.wait_for(Millis{0}) == std::future_status::ready);
  });
}

void Links::drop_silent(Clock::time_point now) {
  const Millis patience = setup_.config.timing.suspect_after;
  // Silence counts only while this node runs. What has stopped it may have stopped its peers too,
  // and it has yet to read what they have sent meanwhile.
  const Clock::duration pause =
      now - std::exchange(ticked_at_, now) - std::max(patience / 4, longest_usual_gap);
  std::vector<Handle> silent;
  for (auto& [handle, connection] : connections_) {
    if (pause > Millis{0}) connection.heard_at += std::min(pause, now - connection.heard_at);
    const Millis allowed =
        connection.link_number != 0 ? patience : std::max(patience, least_time_to_greet);
    if (now - connection.heard_at > allowed) silent.push_back(handle);
  }
  for (const Handle handle : silent) drop(handle, "it fell silent");
}

void Links::on(Tick /*tick*/) {
  const Clock::time_point now = around_.now();
  drop_silent(now);
  if (now - dialled_at_ < dial_interval) return;
  dialled_at_ = now;
  follow_own_name(now);
  for (auto& [peer, remote] : remotes_) {
    if (should_dial(peer, remote, now)) redial(peer, remote, now);
  }
  // For those that were left waiting when descriptors ran out.
  accept();
}

void Links::on(const std::vector<SocketEvent>& events) {
  for (const SocketEvent& event : events) {
    if (event.id == listener_handle) {
      accept();
    } else if (event.has_input || event.has_ended) {
      drain(event);
    }
  }
}

void Links::on(SendBatch batch) {
  const auto remote = remotes_.find(batch.peer);
  if (remote == remotes_.end()) return;
  const std::optional<Handle> handle = remote->second.connection;
  if (!handle || connections_.at(*handle).link_number != batch.link_number) return;
  WireLink& wire = connections_.at(*handle).wire;
  if (wire.backlog() > 4 * setup_.config.limits.pending_bytes) {
    return drop(*handle, "it does not keep up");
  }
  wire.send(batch.replication ? Frame::Type::replication : Frame::Type::batch,
            std::move(batch.bytes), std::move(batch.credit));
}

void Links::on(const SendHeartbeat& heartbeat) {
  for (auto& [handle, connection] : connections_) {
    if (connection.link_number == 0) continue;
    connection.wire.send(Frame::Type::heartbeat, heartbeat.status);
  }
}

void Links::follow_own_name(Clock::time_point now) {
  if (!own_name_ || now < next_own_lookup_at_) return;
  if (!own_lookup_.valid()) own_lookup_ = around_.look_up(*own_name_);
  if (own_lookup_.wait_for(Millis{0}) != std::future_status::ready) return;
  next_own_lookup_at_ = now + own_lookup_interval;
  const Result<Endpoint> endpoint = own_lookup_.get();
  if (!endpoint) return;
  // This fails where the node listens already, and for an address that is not this host's.
  Result<Socket> listener = listen_on(*own_name_, *endpoint);
  if (!listener || !setup_.poller.watch(*listener, listener_handle)) return;
  setup_.listener = *std::move(listener);
  listening_since_ = now;
  for (auto& [peer, remote] : remotes_) remote.was_heard = false;
  spdlog::info("{} has a new address, where this node now listens for peers", own_name_->host);
}

// A peer's resolver may go on giving this node's last address for as long as it keeps an answer.
// Meanwhile this node would have links to some nodes only, so it dials those that have not come.
bool Links::should_dial(const NodeName& peer, const Remote& remote, Clock::time_point now) const {
  if (!remote.is_member || remote.connection || now < remote.next_lookup_at) return false;
  return setup_.identity.node < peer ||
         (own_name_ && !remote.was_heard && now - listening_since_ >= dial_back_after);
}

// A name is looked up anew for each try.
void Links::redial(const NodeName& peer, Remote& remote, Clock::time_point now) {
  if (!remote.lookup.valid()) remote.lookup = around_.look_up(remote.address);
  if (remote.lookup.wait_for(Millis{0}) != std::future_status::ready) return;
  const Result<Endpoint> endpoint = remote.lookup.get();
  if (!endpoint) {
    remote.next_lookup_at = now + failed_lookup_rest;
    return complain("waiting for node " + peer + ": " + endpoint.error().message);
  }
  // Two dials that cross can each close the other. The peer's next one then comes first.
  if (peer < setup_.identity.node) remote.next_lookup_at = now + dial_back_after;
  if (Socket socket = dial(*endpoint)) {
    remote.connection = open(std::move(socket), peer, remote.address.host);
  }
}

void Links::accept() {
  for (std::size_t left = max_strangers; left > 0; --left) {
    Socket socket(accept4(setup_.listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) return;
    if (connections_.size() < remotes_.size() + max_strangers) open(std::move(socket), {}, {});
  }
}

std::optional<Links::Handle> Links::open(Socket socket, const NodeName& peer,
                                         const std::optional<std::string>& host) {
  if (!setup_.poller.watch(socket, ++last_handle_)) return std::nullopt;
  std::optional<TlsPipe> tls;
  if (setup_.tls) tls.emplace(setup_.tls, host);
  WireLink wire(std::move(tls));
  const storage::Identity& self = setup_.identity;
  wire.send(Frame::Type::hello, pack(Hello{peer_protocol_version, storage::format_version,
                                           self.cluster_id, self.node, self.store, peer}));
  connections_.emplace(last_handle_, Connection{PeerSocket(std::move(socket)), std::move(wire),
                                                peer, 0, around_.now()});
  return last_handle_;
}

void Links::drain(const SocketEvent& event) {
  for (int reads = 0; reads < reads_in_a_row; ++reads) {
    const auto found = connections_.find(event.id);
    if (found == connections_.end()) return;
    const std::optional<std::string_view> bytes = found->second.socket.read();
    if (!bytes) return drop(event.id, "the connection closed");
    if (bytes->empty()) return;
    read(event.id, *bytes);
    if (bytes->size() < PeerSocket::most_read && !event.has_ended) return;
  }
  around_.later(std::vector{event});
}

void Links::read(Handle handle, std::string_view bytes) {
  Connection& connection = connections_.at(handle);
  std::vector<Frame> frames;
  Status status = connection.wire.receive(bytes, frames);
  for (Frame& frame : frames) {
    if (status) status = take(handle, std::move(frame));
  }
  if (!status) {
    complain("refused a link with " + connection.socket.address() + ": " + status.error().message);
    // This node's hello or TLS's alert tells a refused peer why.
    if (connection.link_number == 0) connection.write_out();
    return drop(handle, status.error().message);
  }
  if (connection.link_number != 0) connection.heard_at = around_.now();
}

Status Links::take(Handle handle, Frame frame) {
  const NodeName& peer = connections_.at(handle).peer;
  if (frame.type == Frame::Type::hello) return greet(handle, frame.payload);
  if (frame.type == Frame::Type::heartbeat) {
    if (const auto remote = remotes_.find(peer); remote != remotes_.end())
      remote->second.was_heard = true;
    setup_.node(PeerHeartbeat{peer, std::move(frame.payload)});
  } else if (frame.type == Frame::Type::batch || frame.type == Frame::Type::replication) {
    setup_.node(PeerBatch{peer, std::move(frame.payload), std::move(frame.credit)});
  }
  return {};
}

Status Links::check(const Hello& hello, const Connection& connection) const {
  const auto refuse = [&](const std::string& why) {
    return Error{Code::forbidden, "node " + quote(hello.node) + " " + why};
  };
  if (hello.protocol != peer_protocol_version || hello.format != storage::format_version) {
    return refuse(fmt::format("has protocol {} and format {}, and this one has {} and {}",
                              hello.protocol, hello.format, peer_protocol_version,
                              storage::format_version));
  }
  if (hello.cluster_id != setup_.identity.cluster_id) return refuse("is of another cluster");
  const auto remote = remotes_.find(hello.node);
  if (remote == remotes_.end() || !remote->second.is_member) {
    return refuse("is not in the cluster's membership, as far as this node has heard");
  }
  if (!connection.peer.empty() && connection.peer != hello.node) {
    return refuse("is at the address of " + quote(connection.peer));
  }
  if (!hello.to.empty() && hello.to != setup_.identity.node) {
    return refuse("takes this address for that of " + quote(hello.to));
  }
  // A peer that dials back does not displace a link that works.
  const std::optional<Handle> earlier = remote->second.connection;
  if (connection.peer.empty() && setup_.identity.node < hello.node && earlier &&
      connections_.at(*earlier).link_number != 0) {
    return refuse("has a link already");
  }
  return {};
}

Status Links::greet(Handle handle, std::string_view payload) {
  Connection& connection = connections_.at(handle);
  const Result<Hello> hello = unpack<Hello>(payload);
  if (!hello) return hello.error();
  if (Status acceptable = check(*hello, connection); !acceptable) return acceptable;
  Remote& remote = remotes_.at(hello->node);
  if (remote.connection && *remote.connection != handle)
    drop(*remote.connection, "it dialled again");
  remote.connection = handle;
  connection.peer = hello->node;
  connection.link_number = ++links_made_;
  spdlog::info("linked to node {}", connection.peer);
  setup_.node(LinkUp{connection.peer, connection.link_number, hello->store});
  return {};
}

void Links::drop(Handle handle, const std::string& why) {
  const auto node = connections_.extract(handle);
  if (!node || node.mapped().peer.empty()) return;
  const Connection& connection = node.mapped();
  remotes_.at(connection.peer).connection.reset();
  if (connection.link_number == 0) return;
  spdlog::warn("lost the link to node {}: {}", connection.peer, why);
  setup_.node(LinkDown{connection.peer});
}

// A fault in a link recurs with every try, so it is logged once in a while.
void Links::complain(const std::string& complaint) {
  const Clock::time_point now = around_.now();
  if (now < quiet_until_) return;
  quiet_until_ = now + std::chrono::seconds(10);
  spdlog::warn("{}", complaint);
}

}  // namespace tenure::actors
