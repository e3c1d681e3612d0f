#include "actors/threads/mailbox.hpp"

namespace tenure::actors {

void Executor::exec_later(caf::resumable* job) {
  post_([this, job] {
    if (job->resume(this, messages_per_resume_) == caf::resumable::resume_later) {
      exec_later(job);
    } else {
      intrusive_ptr_release(job);
    }
  });
}

void guard(caf::scheduled_actor& actor, std::function<void(Error)> fatal) {
  actor.set_default_handler(caf::print_and_drop);
  actor.set_exception_handler([fail = std::move(fatal)](caf::scheduled_actor* self,
                                                        std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const storage::DiskFailure& failure) {
      fail(failure.error());
    } catch (const std::exception& cause) {
      fail({Code::internal, std::string("the ") + self->name() + " actor failed: " + cause.what()});
    }
    return caf::sec::runtime_error;
  });
}

}  // namespace tenure::actors
