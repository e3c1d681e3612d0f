// For tests that wait for a push on a connection that carries other things too.
#pragma once

#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {

// The next push of that kind, without its "sub" and "event". Other messages are skipped.
inline Value next_push(client::Client& client, std::string_view event) {
  Value frame;
  wait_until("a push " + std::string(event) + " comes", [&] {
    Result<Value> next = client.receive(Millis(1));
    for (; next && (*next)["event"] != event; next = client.receive(Millis(1))) continue;
    if (next) frame = *next;
    return next.ok();
  });
  for (const char* name : {"sub", "event"}) frame.as<Map>().erase(name);
  return frame;
}

}  // namespace tenure::testing
