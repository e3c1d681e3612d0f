#include "actors/admin/job.hpp"

#include "actors/gateway/replies.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/protocol/clocks.hpp"

namespace tenure::actors {

bool is_data_job(std::string_view op) {
  return op == "admin.export" || op == "admin.delete" || op == "admin.export_user" ||
         op == "admin.delete_user" || op == "admin.failures";
}

void run_data_job(const JobSetting& setting, Call call, Requester::Done done) {
  auto make = call.actor.kind == ActorKind::world ? make_world_job : make_user_job;
  if (call.actor.kind == ActorKind::failures) make = make_failure_listing;
  make(setting, std::move(call), std::move(done))->start();
}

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
  if (plan_.empty()) return done_(error_ ? Answer(*error_) : to_answer(result()));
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
            .weight = client_.weight};
  setting_.requester->submit(
      std::move(call), [self = shared_from_this(), deadline](const Answer& answer) {
        const bool is_early =
            !answer && answer.error().code == Code::unavailable && answer.error().reason == not_yet;
        if (!is_early || steady_now() >= deadline) return self->answered(answer);
        self->setting_.postponed->emplace_back([self, deadline] { self->submit(deadline); });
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
