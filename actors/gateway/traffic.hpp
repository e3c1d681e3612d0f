// Counts clients' requests and their answers.
#pragma once

#include "actors/protocol/kind_table.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {

class Traffic {
 public:
  explicit Traffic(const KindTable& kinds);

  // `operation` is the table's row for `op`, or null. `op` is the client's text, and is never kept.
  // Gives the time.
  metrics::Clock::time_point count_request(const Operation* operation, std::string_view op) const;

 private:
  const Operation* first_;
  // In the order of the table.
  std::vector<metrics::Counter*> by_operation_;
};

void count_answer(const Answer& answer, metrics::Clock::time_point asked_at);

}  // namespace tenure::actors
