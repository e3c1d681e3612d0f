// Counts clients' requests and their answers.
#pragma once

#include "actors/protocol/envelope.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {

// `op` is the client's text, and is never kept. Gives the time.
metrics::Clock::time_point count_request(std::string_view op);
void count_answer(const Answer& answer, metrics::Clock::time_point asked_at);

}  // namespace tenure::actors
