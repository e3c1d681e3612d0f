#include "actors/threads/durable_actor.hpp"

#include "actors/protocol/clocks.hpp"

namespace tenure::actors {
namespace {

class DurableActor final : public PinnedActor {
 public:
  DurableActor(caf::actor_config& config, Threads* threads, const Services* services,
               ActivationId id, Activation activation)
      : PinnedActor(config, threads->durable_executor()), threads_(threads) {
    activation.wake = [weak = address()] {
      caf::anon_send(caf::actor_cast<caf::actor>(weak), Order{Order::Kind::wake});
    };
    durable_.emplace(*services, id, std::move(activation));
  }

  const char* name() const override { return "durable"; }

  caf::behavior make_behavior() override {
    guard(*this, [this](Error error) { threads_->fail(std::move(error)); });
    return {
        [this](Order& order) {
          if (order.kind == Order::Kind::stop) return quit();
          accept(std::move(order));
        },
        // A timer that an earlier one has replaced is ignored, or each would start a chain.
        [this](std::int64_t set_for) {
          if (timer_ != Millis{set_for}) return;
          timer_.reset();
          accept({Order::Kind::timer});
        },
        [this](Resume /*resume*/) { work(); },
    };
  }

  // A pending timer keeps the CAF actor's memory, but need not keep its state.
  void on_exit() override { durable_.reset(); }

 private:
  void accept(Order order) {
    durable_->accept(std::move(order));
    if (!resuming_ && durable_->has_work() && !waits_for_timer()) work();
  }

  // So a world takes one turn for a tick and its inputs, not one for each.
  bool waits_for_timer() const {
    constexpr Millis longest_wait{50};
    return durable_->can_wait() && timer_ && *timer_ <= steady_now() + longest_wait;
  }

  void work() {
    if (durable_->may_be_slow()) threads_->workers().expect_slow();
    threads_->hand_in(durable_->take_turn());
    const std::optional<Millis> wanted = durable_->next_timer();
    if (wanted && (!timer_ || *wanted < *timer_)) {
      timer_ = wanted;
      threads_->workers().post_at(Workers::Clock::time_point(*wanted), [weak = address(), wanted] {
        caf::anon_send(caf::actor_cast<caf::actor>(weak), std::int64_t{wanted->count()});
      });
    }
    resuming_ = durable_->has_work();
    if (resuming_) send(this, Resume::value);
  }

  Threads* threads_;
  std::optional<Durable> durable_;
  std::optional<Millis> timer_;
  bool resuming_ = false;
};

}  // namespace

Post<Order> spawn_durable_actor(Threads& threads, const Services& services, ActivationId id,
                                const Activation& activation) {
  return [actor = threads.system().spawn<DurableActor, caf::lazy_init>(&threads, &services, id,
                                                                       activation)](Order order) {
    caf::anon_send(actor, std::move(order));
  };
}

}  // namespace tenure::actors
