// The queue's actor, on a node that has just started.
#include "actors/kinds/queue/queue.hpp"

#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

class QueuedGame final : public game::Game {
 public:
  explicit QueuedGame(bool has_queue) : Game("queued") {
    if (has_queue) set_connections({.queues = {{"ranked", {}}}});
  }
};

}  // namespace

TEST_CASE("a queue keeps its tickets until the node knows what is deployed") {
  game::Catalog games;
  games.put({std::make_shared<QueuedGame>(true)});
  const std::unique_ptr<Kind> queue = make_queue(games, {ActorKind::queue, "queued"});
  Effects effects;
  const auto send = [&](const char* op) {
    return queue->handle(
        {.op = op, .user = "ada", .input = Map{{"queue", "ranked"}, {"stats", Map{}}}}, effects);
  };
  must(send("queue.join"));

  games.put({std::make_shared<QueuedGame>(false)});
  games.set_awaits_deploys(true);
  effects.now = queue->alarm().value();
  queue->on_alarm(effects);
  CHECK(error_of(send("queue.get")).reason == comes_soon);

  games.put({std::make_shared<QueuedGame>(true)});
  games.set_awaits_deploys(false);
  queue->on_alarm(effects);
  CHECK(must(send("queue.get"))["queue"] == "ranked");
}

}  // namespace tenure::actors
