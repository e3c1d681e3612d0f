#include "actors/gateway/traffic.hpp"

namespace tenure::actors {
namespace {

metrics::Histogram& request_seconds =
    metrics::histogram("tenure_request_seconds", "From a decoded request to its reply.");

metrics::Counter& requests_of(std::string_view op) {
  return metrics::counter("tenure_requests_total", "Requests from clients.", {"op", op});
}

metrics::Counter& hello_requests = requests_of("hello");
metrics::Counter& unsubscribe_requests = requests_of("unsubscribe");
metrics::Counter& admin_requests = requests_of("admin");
metrics::Counter& other_requests = requests_of("other");

metrics::Counter& counter_of_unlisted(std::string_view op) {
  if (op == "hello") return hello_requests;
  if (op == "unsubscribe") return unsubscribe_requests;
  return op.starts_with("admin.") ? admin_requests : other_requests;
}

}  // namespace

Traffic::Traffic(const KindTable& kinds) : first_(kinds.operations().data()) {
  for (const Operation& operation : kinds.operations()) {
    by_operation_.push_back(operation.is_about_nodes() ? &admin_requests
                                                       : &requests_of(operation.name));
  }
}

metrics::Clock::time_point Traffic::count_request(const Operation* operation,
                                                  std::string_view op) const {
  (operation != nullptr ? *by_operation_[operation - first_] : counter_of_unlisted(op)).add();
  return metrics::Clock::now();
}

void count_answer(const Answer& answer, metrics::Clock::time_point asked_at) {
  request_seconds.observe(metrics::Clock::now() - asked_at);
  if (!answer) metrics::count_refusal(answer.error().code);
}

}  // namespace tenure::actors
