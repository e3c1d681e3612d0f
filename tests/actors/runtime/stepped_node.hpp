// A router and durable actors on a real store, with no threads but the disk's: the test says when
// actors run and when the disk's results arrive. Every actor is a counter.
#pragma once

#include "actors/runtime/durable.hpp"
#include "actors/runtime/router.hpp"
#include "tests/storage/local_shards.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

// "add" adds the input, and refuses to go below 0. "get" reads, "touch" changes nothing, and
// "throw" is a bug in the kind.
class Counter final : public Kind {
 public:
  explicit Counter(int& folds) : folds_(&folds) {}

  Traits traits() const override { return {.history = 100}; }
  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    total_ = *unpack<std::int64_t>(bytes);
    return {};
  }
  Status fold(std::string_view event) override {
    ++*folds_;
    total_ += *unpack<std::int64_t>(event);
    return {};
  }
  void snapshot(RowWrites& rows) override { rows.set(Table::snapshot, "total", pack(total_)); }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == "throw") {
      total_ = -1000;
      throw std::logic_error("a bug");
    }
    if (call.op != "add") return total_;
    const std::int64_t amount = call.input.as<std::int64_t>();
    if (total_ + amount < 0) return Error{Code::refused};
    effects.event = pack(amount);
    return total_ += amount;
  }

 private:
  int* folds_;
  std::int64_t total_ = 0;
};

inline Call call_of(const std::string& op, Value input = {}, std::string key = {}) {
  return {{ActorKind::world, "w"}, op, "ada", false, op != "get", std::move(key),
          std::move(input),        100};
}

// An outcome as one word: a result, an error's code, "retry" or "busy".
inline std::string word_for(const std::variant<Answer, Bounce>& outcome) {
  const auto* answer = std::get_if<Answer>(&outcome);
  if (answer == nullptr) return std::get<Bounce>(outcome) == Bounce::busy ? "busy" : "retry";
  return *answer ? to_json(*from_msgpack(**answer)) : std::string(info(answer->error().code).name);
}

class SteppedNode {
 public:
  SteppedNode() { start(); }

  // Admits request `number` of a stream on which none from `floor` on has been answered.
  void send(std::uint64_t number, Call call, std::uint64_t floor = 1) {
    admit({{"g", 1},
           number,
           number > floor ? number - 1 : 0,
           floor,
           1,
           store.epoch(),
           std::make_shared<const Call>(std::move(call))});
  }
  void admit(Request request) { router->admit(std::move(request)); }

  // Runs the actors and logs their commits. The disk is not heard from.
  void run_actors() {
    router->deliver();
    for (auto& [id, actor] : actors_) {
      while (actor->has_work()) router->receive(actor->take_turn());
    }
    router->shard_changed({});
  }

  // Runs everything, and gives the outcomes that have left the gate.
  std::string finish() {
    run_actors();
    must(store.settle());
    router->shard_changed({});
    std::string words;
    for (const Reply& reply : std::exchange(replies, {})) {
      words += (words.empty() ? "" : " ") + word_for(reply.outcome);
    }
    return words;
  }

  // One request with nothing else in flight.
  std::string ask(Call call) {
    ++asked_;
    send(asked_, std::move(call), asked_);
    return finish();
  }

  // The node dies, and serves again at the next epoch from what is on its disk.
  void restart() {
    router.reset();
    replies.clear();
    store.close();
    store.open();
    start();
  }

  // Lets the time pass after which idle actors go, and sweeps until they have.
  void evict() {
    store.now += config.timing.evict_after;
    for (int sweep = 0; sweep < 2; ++sweep) {
      must(store.settle());
      router->evict_idle();
      run_actors();
    }
  }

  config::Config config;
  testing::LocalShards store;
  Budget pending;
  Timestamp clock = 0;
  int folds = 0;
  std::vector<Reply> replies;

 private:
  void start() {
    services_.emplace(
        Services{config, *store.database,
                 [this](const Activation&) { return std::make_unique<Counter>(folds); },
                 [this] { return clock; }, pending});
    const auto spawn = [this](ActivationId id, const Activation& activation) -> Post<Order> {
      actors_[id] = std::make_unique<Durable>(*services_, id, activation);
      return [this, id](Order order) {
        order.kind == Order::Kind::stop ? void(actors_.erase(id))
                                        : actors_.at(id)->accept(std::move(order));
      };
    };
    router.emplace(config, *store.shards, pending, spawn,
                   [this](Reply reply) { replies.push_back(std::move(reply)); });
  }

  std::optional<Services> services_;
  std::map<ActivationId, std::unique_ptr<Durable>> actors_;
  std::uint64_t asked_ = 0;

 public:
  std::optional<Router> router;
};

}  // namespace tenure::actors
