#include "actors/node/flows/job.hpp"

#include "actors/protocol/clocks.hpp"

namespace tenure::actors {

void Job::start() {
  begin();
  advance();
}

void Job::fail(Error error) {
  if (!error_) error_ = std::move(error);
  plan_.clear();
  stages_.clear();
}

void Job::advance() {
  while (plan_.empty() && !stages_.empty()) {
    const std::function<void()> stage = std::move(stages_.front());
    stages_.pop_front();
    stage();
  }
  if (plan_.empty()) return flow_->done(error_ ? Answer(*error_) : to_answer(result()));
  current_ = std::move(plan_.front());
  plan_.pop_front();
  submit(steady_now() + config().timing.request_timeout);
}

void Job::submit(Millis deadline) {
  Call call{.actor = current_.actor,
            .op = std::string(current_.op),
            .user = user,
            .admin = true,
            .writes = current_.writes,
            .input = current_.input,
            .weight = client().weight};
  flow_->send(std::move(call), [self = shared_from_this(), deadline](const Answer& answer) {
    if (awaiting(answer) != Awaiting::other_work || steady_now() >= deadline)
      return self->answered(answer);
    self->flow_->host.postponed.emplace_back([self, deadline] { self->submit(deadline); });
  });
}

void Job::answered(const Answer& answer) {
  if (answer || current_.excused == answer.error().code) {
    if (current_.then) current_.then(answer ? result_in(answer) : Map{});
  } else if (const Code code = answer.error().code;
             !perseveres || code == Code::unavailable || code == Code::timeout) {
    fail(answer.error());
  } else if (!error_) {
    error_ = answer.error();
  }
  advance();
}

}  // namespace tenure::actors
