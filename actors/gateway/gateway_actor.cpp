#include "actors/gateway/gateway_actor.hpp"

#include "actors/runtime/mailbox.hpp"

namespace tenure::actors {
namespace {

constexpr Millis gateway_tick{20};
constexpr std::size_t messages_per_resume = 16;

// Runs an actor as a task of the transport's thread, the way a worker of the scheduler would.
class TransportUnit final : public caf::execution_unit {
 public:
  TransportUnit(caf::actor_system& system, transport::Server& server)
      : execution_unit(&system), server_(&server) {}

  void exec_later(caf::resumable* job) override {
    server_->post([this, job] {
      if (job->resume(this, messages_per_resume) == caf::resumable::resume_later) {
        exec_later(job);
      } else {
        intrusive_ptr_release(job);
      }
    });
  }

 private:
  transport::Server* server_;
};

// It sends only through mailbox_of and the clock. A plain `send` would wake its target on this
// actor's unit, and so on the sockets' thread.
class GatewayActor final : public caf::event_based_actor {
 public:
  GatewayActor(caf::actor_config& config, transport::Server* server, Gateway* gateway,
               std::function<void(Error)> fatal)
      : event_based_actor(config), unit_(home_system(), *server), gateway_(gateway) {
    guard(*this, std::move(fatal));
  }

  const char* name() const override { return "gateway"; }

  using event_based_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* /*sender_unit*/) override {
    event_based_actor::enqueue(std::move(message), &unit_);
  }

  caf::behavior make_behavior() override {
    return {[this](Parcel& parcel) {
      auto input = parcel.open<GatewayInput>();
      if (std::holds_alternative<Tick>(input)) {
        delayed_send(this, gateway_tick, Parcel::of(GatewayInput(Tick{})));
      }
      gateway_->receive(std::move(input));
    }};
  }

 private:
  TransportUnit unit_;
  Gateway* gateway_;
};

}  // namespace

caf::actor spawn_gateway_actor(caf::actor_system& system, transport::Server& server,
                               Gateway& gateway, std::function<void(Error)> fatal) {
  caf::actor actor =
      system.spawn<GatewayActor, caf::lazy_init>(&server, &gateway, std::move(fatal));
  mailbox_of<GatewayInput>(actor)(Tick{});
  return actor;
}

}  // namespace tenure::actors
