#include "actors/threads/node_actor.hpp"

#include "actors/protocol/clocks.hpp"

namespace tenure::actors {
namespace {

class NodeActor final : public PinnedActor {
 public:
  NodeActor(caf::actor_config& config, Threads* threads, std::shared_future<Dispatcher*> dispatcher,
            std::function<void(Error)> fatal)
      : PinnedActor(config, &threads->node_executor()),
        threads_(threads),
        pending_dispatcher_(std::move(dispatcher)) {
    guard(*this, std::move(fatal));
  }

  const char* name() const override { return "node"; }

  caf::behavior make_behavior() override {
    return {
        [this](Parcel& parcel) {
          inputs_.push_back(parcel.open<NodeInput>());
          // Behind whatever is in the mailbox, which so becomes part of the same batch.
          if (!std::exchange(work_due_, true)) send(this, Resume::value);
        },
        [this](Resume /*resume*/) {
          work_due_ = false;
          if (has_dispatcher()) work();
        },
    };
  }

 private:
  bool has_dispatcher() {
    if (dispatcher_ == nullptr &&
        pending_dispatcher_.wait_for(Millis{0}) == std::future_status::ready) {
      dispatcher_ = pending_dispatcher_.get();
      started_at_ = steady_now();
    }
    return dispatcher_ != nullptr;
  }

  void work() {
    const Workers::Batch batch(threads_->workers());
    for (NodeInput& input : inputs_) dispatcher_->receive(std::move(input));
    inputs_.clear();
    threads_->turns().take(turns_);
    for (Turn& turn : turns_) dispatcher_->receive(std::move(turn));
    turns_.clear();
    dispatcher_->flush(steady_now() - started_at_);
  }

  Threads* threads_;
  std::shared_future<Dispatcher*> pending_dispatcher_;
  Dispatcher* dispatcher_ = nullptr;
  Millis started_at_{0};
  std::vector<NodeInput> inputs_;
  std::vector<Turn> turns_;
  bool work_due_ = false;
};

}  // namespace

caf::actor spawn_node_actor(Threads& threads, std::shared_future<Dispatcher*> dispatcher,
                            std::function<void(Error)> fatal) {
  return threads.system().spawn<NodeActor, caf::lazy_init>(&threads, std::move(dispatcher),
                                                           std::move(fatal));
}

}  // namespace tenure::actors
