// The gateway actor without its mailbox: it authenticates, decodes and bounds clients' requests,
// and relays them to their actors. It lives on the transport's thread.
#pragma once

#include "actors/gateway/relay.hpp"
#include "actors/gateway/sign_in.hpp"
#include "actors/runtime/node_messages.hpp"

namespace tenure::actors {

struct GatewaySetup {
  const config::Config& config;
  NodeName node;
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

  // It needs a Tick every few tens of milliseconds.
  void receive(GatewayInput input);

 private:
  struct Session {
    // The encoding of its first frame.
    std::optional<bool> binary;
    std::optional<Caller> caller;
    std::size_t in_flight = 0;
  };

  // These two give nothing if the request has gone to the relay.
  std::optional<Answer> serve_http(const Origin& origin, const transport::HttpRequest& request);
  std::optional<Answer> serve(const Origin& origin, const Caller& caller, const std::string& op,
                              Value input, std::size_t bytes);
  std::optional<Answer> serve_frame(Origin& origin, Session& session, Value request,
                                    std::size_t bytes);
  Result<Value> hello(Session& session, const Value& request) const;
  Result<Caller> caller_of(const transport::HttpRequest& request) const;
  Result<Value> decode(std::string_view bytes, bool binary) const;
  void deliver(const Origin& origin, const Answer& answer);
  void flush();

  GatewaySetup setup_;
  Relay relay_;
  std::unordered_map<std::uint64_t, Session> sessions_;
  bool flush_posted_ = false;
  bool draining_ = false;
  std::function<void()> drained_;
};

}  // namespace tenure::actors
