// The bank of game.lua, in C++.
#include <cmath>

#include "game/game.hpp"

namespace {

using namespace tenure;
using game::Ref;
using game::World;

constexpr std::int64_t account_count = 100;
constexpr std::int64_t opening_balance = 1000;

// The value as an integer from 1 to `most`, or 0. Some clients write 3 as 3.0.
std::int64_t whole(const Value& value, std::int64_t most) {
  std::int64_t number = 0;
  if (const auto* integer = value.get_if<std::int64_t>()) number = *integer;
  const auto* real = value.get_if<double>();
  if (real != nullptr && std::abs(*real) < 0x1p63 && std::trunc(*real) == *real) {
    number = static_cast<std::int64_t>(*real);
  }
  return number >= 1 && number <= most ? number : 0;
}

Result<Value> transfer(World& world, const UserId& /*user*/, const Value& input) {
  const std::int64_t from = whole(input["from"], account_count);
  const std::int64_t to = whole(input["to"], account_count);
  if (from == 0 || to == 0) {
    return world.refuse("bad_account", R"("from" and "to" must be integers from 1 to 100)");
  }
  const std::int64_t amount = whole(input["amount"], std::numeric_limits<std::int64_t>::max());
  if (amount == 0) return world.refuse("bad_amount", R"("amount" must be a positive integer)");

  const Ref accounts = world.state()["accounts"];
  const Ref payer = accounts[from - 1];
  const Ref payee = accounts[to - 1];
  if (payer.integer() < amount) return world.refuse("insufficient_funds");
  payer.set(payer.integer() - amount);
  payee.set(payee.integer() + amount);
  const Ref transfers = world.state()["transfers"];
  transfers.set(transfers.integer() + 1);
  return Map{{"transfers", transfers.get()}};
}

class Bank : public game::Game {
 public:
  Bank() : Game("bank", 256) { add_command("transfer", transfer); }

  Status init(World& world, const Value& /*config*/) const override {
    world.state()["accounts"].set(Array(account_count, opening_balance));
    world.state()["transfers"].set(0);
    return {};
  }
};

}  // namespace

TENURE_GAME(Bank);
