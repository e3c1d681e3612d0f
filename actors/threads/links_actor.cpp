#include "actors/threads/links_actor.hpp"

namespace tenure::actors {
namespace {

class LinksActor final : public PinnedActor {
 public:
  LinksActor(caf::actor_config& actor_config, Executor* executor, LinksSetup* setup)
      : PinnedActor(actor_config, executor),
        node_(setup->node),
        links_(std::move(*setup), around()) {}

  const char* name() const override { return "links"; }

  caf::behavior make_behavior() override {
    guard(*this, [this](Error error) { node_(std::move(error)); });
    links_.start();
    return {
        [this](Parcel& parcel) {
          links_.receive(parcel.open<LinksInput>());
          // Behind whatever is in the mailbox, which so leaves in the same write.
          if (!std::exchange(writes_due_, true)) send(this, Resume::value);
        },
        [this](Resume /*resume*/) {
          writes_due_ = false;
          links_.flush();
        },
    };
  }

  // Peers see the end at once, however long others keep a handle of the actor.
  void on_exit() override { links_.close(); }

 private:
  Links::Surroundings around() {
    return {[] { return Links::Clock::now(); },
            [](const tenure::config::Address& address) {
              return std::async(std::launch::async, resolve, address);
            },
            [this](LinksInput input) { send(this, Parcel::of(std::move(input))); }};
  }

  Post<NodeInput> node_;
  Links links_;
  bool writes_due_ = false;
};

}  // namespace

caf::actor spawn_links_actor(Threads& threads, LinksSetup setup) {
  caf::actor actor =
      threads.system().spawn<LinksActor, caf::lazy_init>(&threads.node_executor(), &setup);
  setup.poller.start(
      [&threads, post = mailbox_of<LinksInput>(actor)](std::vector<SocketEvent> ready) {
        threads.node_thread().lend([&] { post(std::move(ready)); });
      });
  return actor;
}

}  // namespace tenure::actors
