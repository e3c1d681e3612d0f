// Chooses the gateway that a subcommand talks to, and who it says it is.
#pragma once

#include "clients/cpp/client.hpp"
#include "cluster-config/config.hpp"

namespace tenure::cli {

// Empty where the flag was not given.
struct TargetFlags {
  std::string url;
  std::string user;
  std::string token;
  std::string config;
  std::string ca_file;
};

struct Target {
  client::Url url;
  client::Identity identity;
  Millis timeout = client::default_timeout;
};

// Who to act as if no flag, variable or JWT names a user.
enum class Unnamed { dev, nobody };

// A flag wins over the config file, and that over the environment. Of a file's gateways it takes
// the first that is ready, or else the first that answers: the request itself is never sent twice,
// since it may be a write.
Result<Target> choose_target(const TargetFlags& flags, Unnamed unnamed = Unnamed::dev);

// An error from the gateway as the line to print: code, reason, message and any flag that helps.
Error explain(const Error& error, const Target& target);

// One admin operation, with its error in the words of `explain`.
Result<Value> ask_admin(const Target& target, std::string_view op, const Map& fields);

// Where a client on this machine reaches a node's port.
client::Url gateway_url(const config::Node& node);
// The same by the node's own name, and by TLS if the gateways speak it.
client::Url gateway_url(const config::Config& config, const config::Node& node);

}  // namespace tenure::cli
