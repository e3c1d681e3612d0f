// The admin operations that read the nodes' stores: `admin.worlds`, and the `admin.pin.*` under
// `tenure backup` and `tenure verify`. On the gateway's thread. The gateway keeps nothing between
// two of them.
#pragma once

#include "actors/node/requester.hpp"

namespace tenure::actors {

bool is_store_admin(std::string_view op);

// The caller has checked that the client is an admin. `done` is called once.
void run_store_admin(std::string_view op, const Value& input, const config::Config& config,
                     Requester& requester, const Requester::Done& done);

}  // namespace tenure::actors
