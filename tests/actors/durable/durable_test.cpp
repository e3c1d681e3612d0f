#include "tests/actors/durable/stepped_node.hpp"

namespace tenure::actors {
namespace {

std::size_t count_rows(const SteppedNode& node, Table table) {
  std::size_t count = 0;
  must(Rows(*node.store.database, {}, call_of("get").actor.key()).scan(table, [&](auto, auto) {
    ++count;
    return Status();
  }));
  return count;
}

// Commits as a second writer would.
void write_behind_its_back(SteppedNode& node, Seq from, Seq to,
                           std::vector<storage::Write> writes) {
  must(node.store.shards->commit(
      {}, {call_of("get").actor.key(), node.store.epoch(), from, to, std::move(writes)}));
}

}  // namespace

TEST_CASE_METHOD(SteppedNode, "an actor runs on while its outputs wait at the gate") {
  send(1, call_of("add", 5));
  run_actors();
  send(2, call_of("get"));
  send(3, call_of("add", -9));
  run_actors();
  send(4, call_of("add", 1));
  run_actors();
  CHECK(store.shards->replica({}).log().last().index == 3);
  CHECK(replies.empty());
  CHECK(finish() == "5 5 refused 6");
  CHECK(pending.used() == 0);
}

TEST_CASE_METHOD(SteppedNode, "a read waits for its lease to be confirmed") {
  CHECK(ask(call_of("add", 5)) == "5");
  send(2, call_of("get"), 2);
  run_actors();
  CHECK(replies.empty());
  CHECK(finish() == "5");
}

TEST_CASE_METHOD(SteppedNode, "nothing that waits at the gate leaves once the lease is lost") {
  send(1, call_of("add", 5));
  run_actors();
  store.set_record({}, {store.epoch().next(), "b", {{"b", {7}}}, {"b"}});
  CHECK(finish().empty());
  CHECK(router->active_actors() == 0);
  CHECK(pending.used() == 0);
}

TEST_CASE_METHOD(SteppedNode, "requests that are sent again get their first answers") {
  config.storage.snapshot_every = GENERATE(1, 50);
  const auto send_all = [&] {
    send(1, call_of("add", -3));
    send(2, call_of("add", 10));
    run_actors();
    send(3, call_of("add", -3));
  };
  send_all();
  CHECK(finish() == "refused 10 7");
  const int lost = GENERATE(0, 1, 2);
  if (lost == 1) restart();
  if (lost == 2) evict();

  send_all();
  send(4, call_of("get"));
  CHECK(finish() == "refused 10 7 7");
}

TEST_CASE_METHOD(SteppedNode, "a request after a gap or under an old epoch does not run") {
  send(2, call_of("add", 1));
  CHECK(finish() == "retry");
  restart();
  admit({{"g", 1}, 1, 0, 1, 1, Epoch{1}, std::make_shared<const Call>(call_of("add", 1))});
  CHECK(finish() == "retry");
  CHECK(ask(call_of("get")) == "0");
}

TEST_CASE_METHOD(SteppedNode, "a request that its gateway gave up on never runs late") {
  send(2, call_of("add", 1), 2);
  send(1, call_of("add", 100));
  send(3, call_of("get"), 2);
  CHECK(finish() == "1 unavailable 1");
}

TEST_CASE("a stream takes no more while too many of its answers are unacknowledged") {
  Resends streams;
  const auto call = std::make_shared<const Call>(call_of("add"));
  const Request first{{"g", 1}, 1, 0, 1, 1, {}, call};
  streams.handled(first, std::string(Resends::max_node_bytes, 'x'));
  CHECK(streams.arrival_of({{"g", 1}, 2, 1, 1}) == Resends::Arrival::early);
  CHECK(streams.arrival_of({{"other", 1}, 1, 0, 1}) == Resends::Arrival::next);
  CHECK(streams.arrival_of({{"g", 1}, 2, 0, 2}) == Resends::Arrival::next);
  CHECK(streams.bytes() == 0);
}

TEST_CASE("the gateways of one node share its bound on answers and each keeps a little room") {
  Resends resends;
  const auto call = std::make_shared<const Call>(call_of("add"));
  const Origin other_loop{"g", 1, 1};
  resends.handled({{"g", 1}, 1, 0, 1, 1, {}, call}, std::string(Resends::max_node_bytes, 'x'));
  CHECK(resends.arrival_of({other_loop, 1, 0, 1}) == Resends::Arrival::next);
  resends.handled({other_loop, 1, 0, 1, 1, {}, call},
                  std::string(Resends::least_origin_bytes, 'x'));
  CHECK(resends.arrival_of({other_loop, 2, 1, 1}) == Resends::Arrival::early);
  CHECK(resends.arrival_of({other_loop, 2, 0, 2}) == Resends::Arrival::next);
}

TEST_CASE_METHOD(SteppedNode, "a restarted gateway numbers its requests from the start") {
  send(1, call_of("add", 1));
  admit({{"g", 2}, 1, 0, 1, 1, store.epoch(), std::make_shared<const Call>(call_of("add", 1))});
  CHECK(finish() == "1 2");
}

TEST_CASE_METHOD(SteppedNode, "a key gives the first reply again until it expires") {
  CHECK(ask(call_of("add", -1, "k")) == "refused");
  CHECK(ask(call_of("touch", 0, "no-step")) == "0");
  CHECK(ask(call_of("add", 5, "k")) == "5");
  restart();
  clock += config.timing.key_lifetime.count();
  CHECK(ask(call_of("add", 5, "k")) == "5");
  CHECK(ask(call_of("touch", 0, "no-step")) == "0");
  CHECK(ask(call_of("add", 6, "k")) == "key_reused");
  Call other = call_of("add", 5, "k");
  other.user = "bob";
  CHECK(ask(other) == "10");

  ++clock;
  CHECK(ask(call_of("add", 5, "k")) == "15");
  restart();
  CHECK(ask(call_of("add", 5, "k")) == "15");
  evict();
  must(store.settle());
  CHECK(count_rows(*this, Table::keys) == 2);
}

TEST_CASE_METHOD(SteppedNode, "keys are under a quota") {
  config.limits.keys_per_user = 1;
  CHECK(ask(call_of("add", 1, "first")) == "1");
  CHECK(ask(call_of("add", 1, "second")) == "too_fast");
  config.limits.keys_per_user = 10;
  config.limits.key_bytes = 1;
  CHECK(ask(call_of("add", 1, "second")) == "overloaded");
  CHECK(ask(call_of("add", 1, "first")) == "1");
}

TEST_CASE_METHOD(SteppedNode,
                 "activation folds only the steps since the snapshot of a bounded log") {
  for (std::uint64_t floor = 1; floor <= 2000; floor += 20) {
    for (std::uint64_t i = 0; i < 20; ++i) send(floor + i, call_of("add", 1), floor);
    finish();
  }
  restart();
  send(2001, call_of("get"), 2001);
  CHECK(finish() == "2000");
  CHECK(folds < 100);
  send(2002, call_of("recent"), 2002);
  const int kept = std::stoi(finish());
  CHECK(kept >= 100);
  CHECK(kept < 800);
  // A row for each batch that is kept, or two if the thread was held up past a turn's time.
  CHECK(std::cmp_greater_equal(count_rows(*this, Table::log), kept / 20));
  CHECK(std::cmp_less_equal(count_rows(*this, Table::log), 2 * (kept / 20)));
}

TEST_CASE_METHOD(SteppedNode, "any run of steps is read from rows that hold many") {
  config.storage.snapshot_every = 1000;
  std::uint64_t floor = 1;
  for (const std::uint64_t count : {1, 7, 300, 2}) {
    for (std::uint64_t seq = floor; seq < floor + count; ++seq)
      send(seq, call_of("add", seq), floor);
    floor += count;
    finish();
  }
  restart();
  send(floor, call_of("get"), floor);
  CHECK(finish() == std::to_string(310 * 311 / 2));
  CHECK(folds == 310);

  const Outbox outbox;
  LiveRows rows({*store.database, {}, call_of("get").actor.key()}, outbox);
  for (std::uint64_t first = 1; first <= 311; first += 5) {
    for (const std::uint64_t end : {first, first + 1, first + 4, first + 200}) {
      std::vector<std::pair<Seq, std::string>> expected;
      for (Seq seq{first}; seq.value < std::min(end, floor); seq = seq.next()) {
        expected.emplace_back(seq, pack(seq.value));
      }
      REQUIRE(must(rows.events(Seq{first}, Seq{end}, 1000000)) == expected);
    }
  }
  CHECK(must(rows.events(Seq{3}, Seq{300}, 2)).size() == 2);
}

TEST_CASE_METHOD(SteppedNode, "an idle actor is evicted and comes back whole") {
  CHECK(ask(call_of("add", 7)) == "7");
  router->evict_idle();
  CHECK(router->active_actors() == 1);
  evict();
  CHECK(router->active_actors() == 0);
  CHECK(ask(call_of("add", 1)) == "8");
}

TEST_CASE_METHOD(SteppedNode, "past a limit a request bounces as busy and does not run") {
  const int limit = GENERATE(0, 1, 2);
  if (limit == 0) config.limits.mailbox = 1;
  if (limit == 1) config.limits.pending_bytes = 100;
  if (limit == 2) config.limits.active_actors = 1;
  Call second = call_of("add", 1);
  if (limit == 2) second.actor.partition = "another";
  send(1, call_of("add", 1));
  send(2, second);
  CHECK(finish() == "busy 1");
}

TEST_CASE_METHOD(SteppedNode, "an actor that fails is loaded again without its uncommitted steps") {
  CHECK(ask(call_of("add", 7)) == "7");
  send(2, call_of("throw"), 2);
  send(3, call_of("add", 1), 2);
  CHECK(finish() == "internal retry");
  router->evict_idle();
  send(3, call_of("add", 1), 3);
  CHECK(finish() == "8");
}

TEST_CASE_METHOD(SteppedNode, "an actor whose commit is refused shows nothing of it") {
  CHECK(ask(call_of("add", 7)) == "7");
  write_behind_its_back(*this, Seq{1}, Seq{2}, {});
  CHECK(ask(call_of("add", 1)) == "retry");
  CHECK(ask(call_of("get")) == "retry");
}

TEST_CASE_METHOD(SteppedNode, "damaged data is reported and not served") {
  CHECK(ask(call_of("add", 7)) == "7");
  CHECK(ask(call_of("add", 1)) == "8");
  using enum storage::Write::Kind;
  const std::uint64_t step = GENERATE(1, 2);
  write_behind_its_back(*this, Seq{2}, Seq{2},
                        {{GENERATE(put, erase), "l" + numbered(step), "not what was stored"}});
  must(store.settle());
  restart();
  CHECK(ask(call_of("get")) == "corrupt");
}

}  // namespace tenure::actors
