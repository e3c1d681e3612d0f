// Holds a gateway's requests until they are answered, and sends them again, in order, whenever they
// may have been lost. That is why a client sees a failover as a pause. For one thread.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>

#include "actors/gateway/transport/server.hpp"
#include "actors/runtime/cluster_view.hpp"
#include "actors/runtime/envelope.hpp"

namespace tenure::actors {

// Where an answer goes.
struct Origin {
  transport::ConnectionId connection;
  bool http = false;
  // The request's own.
  Value id;
};

class Relay {
 public:
  // Called once for each request submitted. It must not call the relay.
  using Deliver = std::function<void(const Origin&, const Answer&)>;

  Relay(const config::Config& config, StreamId stream, Deliver deliver)
      : config_(&config), stream_(std::move(stream)), deliver_(std::move(deliver)) {}

  // `now` is on any steady clock.
  void submit(Call call, Origin origin, Millis now);
  void receive(const Reply& reply);
  void set_view(ClusterView view);
  // Tries bounced requests again, and gives up on those held for `timing.request_timeout`.
  void tick(Millis now);

  // What there is to send.
  std::vector<Request> take_requests() { return std::exchange(outgoing_, {}); }
  bool is_idle() const { return held_.empty(); }
  const ClusterView& view() const { return view_; }

 private:
  struct Held;

  // The unanswered requests to one actor.
  struct Route {
    enum class State {
      flowing,
      // A request has bounced. Nothing is sent until the next tick.
      paused,
      // Only the first is in flight, so that an outage costs one request a tick.
      probing,
    };

    ShardId shard;
    State state = State::flowing;
    Held* first = nullptr;
    Held* last = nullptr;
  };
  using Routes = std::unordered_map<storage::ActorKey, Route>;

  struct Held {
    std::uint64_t number = 0;
    std::shared_ptr<const Call> call;
    Origin origin;
    Millis deadline{0};
    Routes::value_type* route = nullptr;
    Held* previous = nullptr;
    Held* next = nullptr;
    std::uint32_t attempt = 0;
    // While this is below `attempt`, the request may have run.
    std::uint32_t bounces = 0;
  };

  void send(Held& held);
  void send_all(Route& route);
  void pause(Routes::value_type& route);
  void bounced(Held& held, const Reply& reply);
  void finish(Held& held, const Answer& answer, bool owner_answered);
  Error expiry_of(const Held& held) const;

  const config::Config* config_;
  StreamId stream_;
  Deliver deliver_;
  ClusterView view_;
  std::uint64_t last_number_ = 0;
  // By number, which is also by deadline.
  std::map<std::uint64_t, Held> held_;
  std::size_t held_bytes_ = 0;
  Routes routes_;
  std::vector<storage::ActorKey> paused_;
  std::vector<Request> outgoing_;
};

}  // namespace tenure::actors
