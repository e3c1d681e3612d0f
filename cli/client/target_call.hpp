// One of the several requests that a subcommand sends to the gateway that it has chosen.
#pragma once

#include "cli/client/target.hpp"

namespace tenure::cli {

// The result, or the error as the line to print.
inline Result<Value> call_target(const Target& target, std::string_view op, const Map& fields) {
  const Result<Value> reply = client::post(target.url, target.identity, op, fields, target.timeout);
  if (!reply) return reply.error();
  Result<Value> result = client::result_of(*reply);
  if (!result) return explain(result.error(), target);
  return result;
}

}  // namespace tenure::cli
