// `tenure call` and `tenure status`: one request to a gateway, printed. An error reply is an error.
#pragma once

#include "cli/target.hpp"

namespace tenure::cli {

struct CallOptions {
  TargetFlags target;
  // Print the whole reply, on one line.
  bool json = false;
};

// `fields` is a JSON object, or "-" for standard input.
Status run_call(const CallOptions& options, const std::string& op, const std::string& fields);
Status run_status(const CallOptions& options);

}  // namespace tenure::cli
