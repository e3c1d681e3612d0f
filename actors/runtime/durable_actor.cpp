#include "actors/runtime/durable_actor.hpp"

#include "actors/runtime/mailbox.hpp"

namespace tenure::actors {
namespace {

class DurableActor final : public caf::event_based_actor {
 public:
  DurableActor(caf::actor_config& config, const Services* services, const Post<NodeInput>* node,
               ActivationId id, const Activation& activation)
      : event_based_actor(config),
        node_(node),
        durable_(std::in_place, *services, id, activation) {}

  const char* name() const override { return "durable"; }

  caf::behavior make_behavior() override {
    guard(*this, [this](Error error) { (*node_)(std::move(error)); });
    return {
        [this](Parcel& parcel) {
          auto order = parcel.open<Order>();
          if (order.kind == Order::Kind::stop) return quit();
          durable_->accept(std::move(order));
          if (!resuming_) work();
        },
        [this](Resume /*resume*/) { work(); },
    };
  }

  // A pending wake keeps the CAF actor alive, but need not keep its state.
  void on_exit() override { durable_.reset(); }

 private:
  void work() {
    (*node_)(durable_->take_turn());
    if (const std::optional<Millis> delay = durable_->take_wake()) {
      delayed_send(this, *delay, Parcel::of(Order{Order::Kind::wake}));
    }
    resuming_ = durable_->has_work();
    if (resuming_) send(this, Resume::value);
  }

  const Post<NodeInput>* node_;
  std::optional<Durable> durable_;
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
