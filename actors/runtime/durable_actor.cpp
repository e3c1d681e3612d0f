#include "actors/runtime/durable_actor.hpp"

#include "actors/runtime/mailbox.hpp"

namespace tenure::actors {
namespace {

class DurableActor final : public caf::event_based_actor {
 public:
  DurableActor(caf::actor_config& config, const Services* services, const Post<NodeInput>* node,
               ActivationId id, Activation activation)
      : event_based_actor(config), services_(services), node_(node) {
    activation.wake = [weak = address()] {
      caf::anon_send(caf::actor_cast<caf::actor>(weak), Parcel::of(Order{Order::Kind::wake}));
    };
    durable_.emplace(*services, id, std::move(activation));
  }

  const char* name() const override { return "durable"; }

  caf::behavior make_behavior() override {
    guard(*this, [this](Error error) { (*node_)(std::move(error)); });
    return {
        [this](Parcel& parcel) {
          auto order = parcel.open<Order>();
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

  // A pending timer keeps the CAF actor alive, but need not keep its state.
  void on_exit() override { durable_.reset(); }

 private:
  void accept(Order order) {
    durable_->accept(std::move(order));
    if (!resuming_) work();
  }

  void work() {
    (*node_)(durable_->take_turn());
    const std::optional<Millis> wanted = durable_->next_timer();
    if (wanted && (!timer_ || *wanted < *timer_)) {
      timer_ = wanted;
      delayed_send(this, *wanted - services_->steady_clock(), std::int64_t{wanted->count()});
    }
    resuming_ = durable_->has_work();
    if (resuming_) send(this, Resume::value);
  }

  const Services* services_;
  const Post<NodeInput>* node_;
  std::optional<Durable> durable_;
  std::optional<Millis> timer_;
  bool resuming_ = false;
};

}  // namespace

Post<Order> spawn_durable_actor(caf::actor_system& system, const Services& services,
                                const Post<NodeInput>& node, ActivationId id,
                                const Activation& activation) {
  return mailbox_of<Order>(
      system.spawn<DurableActor, caf::lazy_init>(&services, &node, id, activation));
}

}  // namespace tenure::actors
