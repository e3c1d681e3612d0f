// The admin operations that export or delete a world or a user, each a series of calls to the
// actors that hold the data. For the gateway's thread. Every call is safe to repeat, so a job whose
// gateway dies can be started again.
#pragma once

#include "actors/node/requester.hpp"

namespace tenure::actors {

// What it points to must outlive the requester's requests.
struct JobSetting {
  const config::Config* config;
  Requester* requester;
  // Run at the next tick.
  std::vector<std::function<void()>>* postponed;
};

bool is_data_job(std::string_view op);
// For an admin's call. `done` is called once.
void run_data_job(const JobSetting& setting, Call call, Requester::Done done);

}  // namespace tenure::actors
