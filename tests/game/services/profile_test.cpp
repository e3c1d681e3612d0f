// Profiles and leaderboards.
#include "game/services/players/profile.hpp"

#include <deque>
#include <random>
#include <set>

#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::game {
namespace {

// A profile that holds a number of coins, and three worlds whose letters come in order but late.
struct LoanModel {
  struct Loan {
    std::uint64_t number = 0;
    std::optional<Value> data;
  };
  struct Place {
    std::deque<LoanOrder> inbox;
    std::optional<Loan> held;
    std::deque<Loan> returned;
  };

  static std::int64_t coins_of(const std::optional<Value>& data) {
    return data ? data->as<std::int64_t>() : 0;
  }

  void take(Profile::Outcome outcome) {
    if (outcome.changed) stored = pack(profile.state());
    REQUIRE(stored == pack(profile.state()));
    if (outcome.order) worlds[outcome.order->world].inbox.push_back(*outcome.order);
  }

  void leave(const std::string& name) {
    Place& world = worlds[name];
    if (world.held) world.returned.push_back(*std::exchange(world.held, std::nullopt));
  }

  void deliver_order(const std::string& name) {
    Place& world = worlds[name];
    if (world.inbox.empty()) return;
    const LoanOrder order = world.inbox.front();
    world.inbox.pop_front();
    if (order.kind == LoanOrder::Kind::lend) {
      REQUIRE(!world.held);
      world.held = {order.loan, order.data};
    } else if (world.held && world.held->number == order.loan) {
      leave(name);
    }
  }

  void deliver_return(const std::string& name) {
    Place& world = worlds[name];
    if (world.returned.empty()) return;
    last_return = world.returned.front();
    world.returned.pop_front();
    take(profile.give_back(name, last_return.number, last_return.data, now));
  }

  void require_one_copy(std::int64_t coins) const {
    int copies = profile.state().lent_to ? 0 : 1;
    std::int64_t found = coins_of(profile.state().data);
    const auto count = [&](const std::optional<Value>& data) {
      ++copies;
      found += coins_of(data);
    };
    for (const auto& [name, world] : worlds) {
      for (const LoanOrder& order : world.inbox) {
        if (order.kind == LoanOrder::Kind::lend) count(order.data);
      }
      if (world.held) count(world.held->data);
      for (const Loan& loan : world.returned) count(loan.data);
    }
    REQUIRE((copies == 1 && found == coins));
  }

  Profile profile;
  std::string stored = pack(Profile::State{});
  std::map<std::string, Place> worlds;
  Loan last_return;
  Timestamp now = 0;
};

}  // namespace

TEST_CASE("a profile's items are never doubled or lost") {
  std::mt19937 random(GENERATE(range(0U, 10U)));
  LoanModel model;
  std::int64_t coins = 0;
  for (int step = 0; step < 2000; ++step) {
    const std::string world(1, static_cast<char>('a' + random() % 3));
    model.now += static_cast<int>(random() % 120) - 20;
    const auto roll = random() % 100;
    auto& held = model.worlds[world].held;
    if (roll < 20) {
      model.take(model.profile.borrow(world, model.now));
    } else if (roll < 45) {
      model.deliver_order(world);
    } else if (roll < 70) {
      model.deliver_return(world);
    } else if (roll < 85) {
      if (held) held->data = LoanModel::coins_of(held->data) + 1;
      if (held) ++coins;
    } else if (roll < 90) {
      model.leave(world);
    } else if (roll < 95) {
      model.take(model.profile.give_back(world, model.last_return.number, 999, model.now));
    } else if (roll < 98) {
      model.profile = Profile(must(unpack<Profile::State>(model.stored)));
    } else {
      model.take(model.profile.erase(model.now));
      if (!model.profile.state().lent_to) coins = 0;
    }
    model.require_one_copy(coins);
  }
  CHECK(model.profile.state().loan > 20);
}

TEST_CASE("racing joins each get the loan however slow the letters are") {
  const int letter_ms = GENERATE(10, 150, 700);
  const int retry_ms = GENERATE(20, 100, 250);
  LoanModel model;
  std::set<std::string> joining{"a", "b", "c"};
  for (; !joining.empty() && model.now < 60000; model.now += 10) {
    for (const std::string world : {"a", "b", "c"}) {
      if (model.now % letter_ms == 0) {
        model.deliver_return(world);
        while (!model.worlds[world].inbox.empty()) model.deliver_order(world);
      }
      if (model.now % retry_ms != 0 || !joining.contains(world)) continue;
      if (model.worlds[world].held) {
        joining.erase(world);
      } else {
        model.take(model.profile.borrow(world, model.now));
      }
    }
  }
  CHECK(joining.empty());
}

TEST_CASE("a loan is recalled once and never reclaimed by time") {
  Profile profile;
  CHECK(profile.borrow("a", 0).order->loan == 1);
  CHECK_FALSE(profile.borrow("a", 1).changed);
  CHECK_FALSE(profile.borrow("b", 1).changed);
  CHECK(profile.borrow("b", 1000).order->kind == LoanOrder::Kind::recall);
  for (const char* world : {"a", "b", "c"}) CHECK_FALSE(profile.borrow(world, 1LL << 40).changed);
  CHECK_FALSE(profile.give_back("b", 1, 5, 2000).changed);
  const LoanOrder next = profile.give_back("a", 1, 7, 2000).order.value();
  CHECK((next.world == "b" && next.loan == 2 && next.data == Value(7)));
}

TEST_CASE("a deleted profile stays deleted and its loan numbers go on") {
  Profile profile;
  profile.borrow("a", 0);
  CHECK(profile.erase(1000).order->kind == LoanOrder::Kind::recall);
  CHECK_FALSE(profile.erase(1001).changed);
  profile.give_back("a", 1, 7, 1002);
  CHECK(profile.erase(1003).changed);
  CHECK_FALSE(profile.give_back("a", 1, 7, 1004).changed);
  const LoanOrder next = profile.borrow("a", 1005).order.value();
  CHECK((next.loan == 2 && !next.data));
}

}  // namespace tenure::game
