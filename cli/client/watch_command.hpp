// `tenure watch`: subscribes to parts of one world, and prints each push as it comes.
#pragma once

#include "cli/client/call_command.hpp"
#include "cli/command.hpp"

namespace tenure::cli {

// With nothing chosen, it is `state`.
struct WatchOptions {
  std::string world;
  bool state = false;
  bool meta = false;
  bool presence = false;
  std::vector<std::string> channels;
  std::vector<std::string> actions;
  std::vector<std::string> chunks;
  // Of pushes. 0 has no end.
  std::int64_t count = 0;
};

// An error reply, a `closed` push and a lost connection are errors.
Status run_watch(const CallOptions& call, const WatchOptions& options);

Command watch_command();

}  // namespace tenure::cli
