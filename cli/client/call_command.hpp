// `tenure call` and `tenure status`: one request to a gateway, printed. An error reply is an error.
#pragma once

#include "cli/client/target.hpp"
#include "cli/command.hpp"

namespace tenure::cli {

struct CallOptions {
  TargetFlags target;
  // Print the whole reply, on one line.
  bool json = false;
};

// `fields` is a JSON object, or "-" for standard input.
Status run_call(const CallOptions& options, const std::string& op, const std::string& fields);
Status run_status(const CallOptions& options);

// A command's `own` flags, and then those that fill in `options`.
std::vector<Flag> with_call_flags(
    std::vector<Flag> own, CallOptions& options,
    const std::string& json_help = "Print the whole reply as one line of JSON");

Command call_command();
Command status_command();

}  // namespace tenure::cli
