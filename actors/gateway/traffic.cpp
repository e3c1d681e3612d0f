#include "actors/gateway/traffic.hpp"

#include "actors/protocol/operations.hpp"

namespace tenure::actors {
namespace {

metrics::Histogram& request_seconds =
    metrics::histogram("tenure_request_seconds", "From a decoded request to its reply.");

metrics::Counter& requests_of(std::string_view op) {
  return metrics::counter("tenure_requests_total", "Requests from clients.", {"op", op});
}

// In the order of all_operations.
const std::vector<metrics::Counter*> requests_by_operation = [] {
  std::vector<metrics::Counter*> all;
  for (const Operation& operation : all_operations()) all.push_back(&requests_of(operation.name));
  return all;
}();
metrics::Counter& hello_requests = requests_of("hello");
metrics::Counter& unsubscribe_requests = requests_of("unsubscribe");
metrics::Counter& admin_requests = requests_of("admin");
metrics::Counter& other_requests = requests_of("other");

metrics::Counter& counter_of_op(std::string_view op) {
  if (const Operation* operation = find_operation(op)) {
    return *requests_by_operation[operation - all_operations().data()];
  }
  if (op == "hello") return hello_requests;
  if (op == "unsubscribe") return unsubscribe_requests;
  return op.starts_with("admin.") ? admin_requests : other_requests;
}

}  // namespace

metrics::Clock::time_point count_request(std::string_view op) {
  counter_of_op(op).add();
  return metrics::Clock::now();
}

void count_answer(const Answer& answer, metrics::Clock::time_point asked_at) {
  request_seconds.observe(metrics::Clock::now() - asked_at);
  if (!answer) metrics::count_refusal(answer.error().code);
}

}  // namespace tenure::actors
