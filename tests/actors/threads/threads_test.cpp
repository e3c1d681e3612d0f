// The threads that actors run on. Nothing here asserts a time.
#include <future>
#include <latch>

#include "actors/threads/node_thread.hpp"
#include "actors/threads/workers.hpp"
#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

// Meanwhile it ends batches, as the node actor does.
bool happens(Workers& workers, const std::function<bool()>& has_happened) {
  const auto deadline = Workers::Clock::now() + std::chrono::minutes(1);
  while (!has_happened() && Workers::Clock::now() < deadline) {
    const Workers::Batch batch(workers);
    std::this_thread::sleep_for(Millis(1));
  }
  return has_happened();
}

}  // namespace

TEST_CASE("workers run every task and hand over after the last") {
  std::atomic<int> ran = 0;
  std::atomic<int> handed_over = 0;
  std::promise<void> finished;
  Workers workers(3, [&] {
    if (ran == 4000 && handed_over++ == 0) finished.set_value();
  });
  std::vector<std::jthread> senders;
  senders.reserve(4);
  for (int sender = 0; sender < 4; ++sender) {
    senders.emplace_back([&] {
      for (int task = 0; task < 1000; ++task) workers.post([&] { ++ran; });
    });
  }
  CHECK(finished.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
}

TEST_CASE("a task that hangs holds up neither the tasks nor the timers behind it") {
  std::latch release(1);
  std::atomic<int> ran = 0;
  const bool warns = GENERATE(false, true);
  Workers workers(2, [] {});
  {
    const Workers::Batch batch(workers);
    workers.post([&] {
      workers.post_at(Workers::Clock::now() + Millis(5), [&] { ++ran; });
      if (warns) workers.expect_slow();
      release.wait();
    });
    workers.post([&] { ++ran; });
  }
  CHECK(happens(workers, [&] { return ran == 2; }));
  release.count_down();
}

TEST_CASE("timers run in order and never early") {
  std::vector<int> order;
  std::promise<Workers::Clock::time_point> last;
  Workers workers(1, [] {});
  const auto start = Workers::Clock::now();
  workers.post([&] {
    workers.post_at(start + std::chrono::hours(1), [&] { order.push_back(4); });
    workers.post_at(start + Millis(30), [&] { last.set_value(Workers::Clock::now()); });
    workers.post_at(start + Millis(20), [&] { order.push_back(2); });
    workers.post_at(start + Millis(10), [&] { order.push_back(1); });
  });
  CHECK(last.get_future().get() >= start + Millis(30));
  CHECK(order == std::vector{1, 2});
}

TEST_CASE("a lender runs what it posts and passes on what outlasts its lending") {
  std::thread::id first;
  std::promise<std::thread::id> second;
  NodeThread node;
  node.lend([&] {
    node.post([&] {
      first = std::this_thread::get_id();
      node.post([&] { second.set_value(std::this_thread::get_id()); });
      std::this_thread::sleep_for(2 * NodeThread::longest_lending);
    });
  });
  CHECK(first == std::this_thread::get_id());
  CHECK(second.get_future().get() != std::this_thread::get_id());
}

TEST_CASE("the node's thread keeps time though it always has work") {
  std::atomic<int> ticks = 0;
  std::promise<void> done;
  std::function<void()> again;
  NodeThread node;
  again = [&] { ticks < 3 ? node.post(again) : done.set_value(); };
  node.post(again);
  node.keep_time(Millis(1), [&] { ++ticks; });
  CHECK(done.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
}

}  // namespace tenure::actors
