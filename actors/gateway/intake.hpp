// Intake: what a request goes through whether it came by HTTP or on a socket. It is decoded,
// authorized by its row in the table of operations, put in order, and started.
#pragma once

#include "actors/gateway/auth/authenticator.hpp"
#include "actors/gateway/budgets.hpp"
#include "actors/gateway/gateway_list.hpp"
#include "actors/gateway/request_rates.hpp"
#include "actors/gateway/subscriptions.hpp"
#include "actors/gateway/traffic.hpp"
#include "actors/node/flows/flow.hpp"
#include "actors/node/node_messages.hpp"

namespace tenure::actors {

struct GatewaySetup {
  const config::Config& config;
  const KindTable& kinds;
  // The gateways of a node differ in its `loop`.
  Origin origin;
  SignIn sign_in;
  // Anyone may use the admin operations. For `tenure dev`.
  bool open_admin = false;
  transport::Server& server;
  Post<NodeInput> to_node;
  GatewayBudgets& budgets;
  NodeAuth& auth;
};

// A request, once it is decoded. Over HTTP it has no client and no id.
struct Incoming {
  std::shared_ptr<Client> client;
  Value id;
  std::optional<Caller> caller;
  std::string op;
  // Null if the table has no such name.
  const Operation* operation = nullptr;
  Value input;
  std::size_t bytes = 0;
  std::uint64_t address = 0;
};

class Intake {
 public:
  // All must outlive it.
  Intake(const GatewaySetup& setup, FlowHost& flows, Subscriptions& subscriptions)
      : authenticator(setup.config, setup.sign_in, setup.auth, flows.requester),
        traffic(setup.kinds),
        gateways(announced_gateways(setup.config, {})),
        setup_(&setup),
        flows_(&flows),
        subscriptions_(&subscriptions) {}

  Result<Value> decode(std::string_view bytes, bool binary) const;
  void serve(Incoming request, Requester::Done done);
  // For a socket's request that has been authorized.
  void start(const std::shared_ptr<Client>& client, const Value& id, const Operation& operation,
             Call&& call, Requester::Done&& done, Millis deadline);

  // The result of `hello`.
  Map welcome(const UserId& user) const;
  Status check_ready() const;
  // The answer of the probe at this path, if there is one.
  std::optional<Status> probe(std::string_view path) const;

  Authenticator authenticator;
  Traffic traffic;
  std::vector<ListedGateway> gateways;
  bool is_draining = false;

 private:
  Status check_takes_players() const;
  Result<Caller> authorize(const Incoming& request) const;
  void wait_for_admission(const std::shared_ptr<Client>& client, const Value& id,
                          const Operation& operation, Call call, Requester::Done done,
                          Millis deadline);

  const GatewaySetup* setup_;
  FlowHost* flows_;
  Subscriptions* subscriptions_;
};

}  // namespace tenure::actors
