#include "actors/threads/gateway_actor.hpp"

#include "actors/threads/mailbox.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t gateway_messages_per_resume = 16;

class GatewayActor final : public PinnedActor {
 public:
  GatewayActor(caf::actor_config& config, transport::Server* server, Gateway* gateway,
               std::function<void(Error)> fatal)
      : PinnedActor(config, &executor_),
        executor_(home_system(), gateway_messages_per_resume,
                  [server](std::function<void()> task) { server->post(std::move(task)); }),
        gateway_(gateway) {
    guard(*this, std::move(fatal));
  }

  const char* name() const override { return "gateway"; }

  caf::behavior make_behavior() override {
    return {[this](Parcel& parcel) { gateway_->receive(parcel.open<GatewayInput>()); }};
  }

 private:
  Executor executor_;
  Gateway* gateway_;
};

}  // namespace

caf::actor spawn_gateway_actor(caf::actor_system& system, transport::Server& server,
                               Gateway& gateway, std::function<void(Error)> fatal) {
  return system.spawn<GatewayActor, caf::lazy_init>(&server, &gateway, std::move(fatal));
}

}  // namespace tenure::actors
