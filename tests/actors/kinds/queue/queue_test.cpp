// The queue's actor, on a node that has just started.

#include "actors/kinds/addresses.hpp"
#include "tests/actors/durable/no_rows.hpp"
#include "tests/actors/kinds/kind_rig.hpp"
#include "tests/support/printing.hpp"
#include "wire/awaiting.hpp"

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
  KindRig rig;
  game::Catalog& games = rig.games;
  NoRows rows;
  games.put({std::make_shared<QueuedGame>(true)});
  const std::unique_ptr<Kind> queue = rig.make({kinds::queue, "queued"}, rows);
  Effects effects;
  const auto send = [&](const char* op) {
    Effects own(Occasion{effects.now});
    return queue->handle(
        {.op = op, .user = "ada", .input = Map{{"queue", "ranked"}, {"stats", Map{}}}}, own);
  };
  must(send("queue.join"));

  games.put({std::make_shared<QueuedGame>(false)});
  games.set_awaits_deploys(true);
  effects.now = queue->alarm().value();
  queue->on_alarm(effects);
  CHECK(awaiting(send("queue.get")) == Awaiting::code);

  games.put({std::make_shared<QueuedGame>(true)});
  games.set_awaits_deploys(false);
  queue->on_alarm(effects);
  CHECK(must(send("queue.get"))["queue"] == "ranked");
}

}  // namespace tenure::actors
