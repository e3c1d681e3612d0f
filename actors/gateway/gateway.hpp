// The gateway actor without its mailbox: it authenticates, decodes and bounds clients' requests,
// and relays them to their actors. It lives on the transport's thread.
#pragma once

#include "actors/gateway/flows.hpp"
#include "actors/gateway/gateway_list.hpp"
#include "actors/gateway/request_head.hpp"
#include "actors/gateway/request_rates.hpp"
#include "actors/gateway/subscriptions.hpp"
#include "actors/node/node_messages.hpp"
#include "actors/protocol/operations.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {

struct GatewaySetup {
  const config::Config& config;
  NodeName node;
  SignIn sign_in;
  // Anyone may use the admin operations. For `tenure dev`.
  bool open_admin = false;
  transport::Server& server;
  Post<NodeInput> to_node;
};

class Gateway final : public transport::Handler {
 public:
  explicit Gateway(GatewaySetup setup);

  void on_request(transport::ConnectionId connection, transport::HttpRequest request) override;
  void on_open(transport::ConnectionId connection) override;
  void on_frame(transport::ConnectionId connection, bool binary, std::string_view payload) override;
  void on_close(transport::ConnectionId connection) override;

  // Relays a call that the node makes by itself.
  void submit(Call call, Requester::Done done) {
    requester_.submit(std::move(call), std::move(done));
    flush_soon();
  }

  const std::vector<ListedGateway>& gateways() const { return gateways_; }

  // It needs a Tick every few tens of milliseconds.
  void receive(GatewayInput input);

 private:
  static constexpr Shares::Rule socket_shares{.parts = 16};

  // A request, once it is decoded. Over HTTP it has no client and no id.
  struct Incoming {
    std::shared_ptr<Client> client;
    Value id;
    std::optional<Caller> caller;
    std::string op;
    Value input;
    std::size_t bytes = 0;
  };

  void on_frequent_frame(const std::shared_ptr<Client>& client, RequestHead head);
  // Counts a socket's request, and gives what answers it.
  Requester::Done expect_reply(const std::shared_ptr<Client>& client, std::string_view op, Value id,
                               bool asks_for_quiet, metrics::Clock::time_point asked_at);
  Status check_rate(const Client& client, metrics::Clock::time_point asked_at);
  Status check_may_send(const Client& client) const;
  // Leaves the body undecoded.
  Result<Incoming> read_http(const transport::HttpRequest& request) const;
  Answer probe(std::string_view path) const;
  Result<Value> decode(std::string_view bytes, bool binary) const;
  // The answer, if the gateway gives it by itself.
  std::optional<Answer> serve_on_socket(const Incoming& request);
  Result<Value> hello(Client& client, const Value& request);
  // The result of `hello`.
  Map welcome(const UserId& user) const;
  Result<Caller> authorize(const Incoming& request, const Operation* operation) const;
  void serve(Incoming request, Requester::Done done);
  void start(const std::shared_ptr<Client>& client, const Value& id, Operation::Mode mode,
             Call call, Requester::Done done, Millis deadline);
  void wait_for_admission(const std::shared_ptr<Client>& client, const Value& id,
                          Operation::Mode mode, Call call, Requester::Done done, Millis deadline);

  void on(const Replies& replies);
  void on(std::vector<Errand> errands);
  void on(ClusterView view);
  void on(Tick tick);
  void on(Drain drain);
  void on(const SignOut& order);
  void flush_soon();
  void flush();

  GatewaySetup setup_;
  Requester requester_;
  Flows flows_;
  Subscriptions subscriptions_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Client>> clients_;
  // Of the requests in sessions' queues.
  Shares waiting_{held_shares};
  // Of the sockets that have signed in.
  Shares sockets_{socket_shares};
  RequestRates rates_{setup_.config.limits};
  std::vector<ListedGateway> gateways_ = list_gateways(setup_.config, {});
  std::vector<Receipt> receipts_;
  bool flush_posted_ = false;
  bool draining_ = false;
  std::function<void()> drained_;
};

}  // namespace tenure::actors
