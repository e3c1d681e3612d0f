// A second version of the bank, which keeps its accounts in cents.
#include "game/game.hpp"

namespace {

using namespace tenure;

class Bank : public game::Game {
 public:
  Bank() : Game("bank", 256) {
    set_version(2);
    add_command("first", [](game::World& world, const UserId&, const Value&) {
      return world.state()["cents"][0].get();
    });
  }

  Status migrate(game::World& world, std::int64_t from_version) const override {
    Array cents;
    const game::Ref accounts = world.state()["accounts"];
    for (const Value& balance : accounts.get().as<Array>()) {
      cents.emplace_back(100 * balance.as<std::int64_t>());
    }
    world.state().set(Map{{"cents", cents}, {"from", from_version}});
    return {};
  }
};

}  // namespace

TENURE_GAME(Bank);
