// A game whose exceptions must cross from a shared library into the server.
#include "game/game.hpp"

namespace {

using namespace tenure;

class Faulty : public game::Game {
 public:
  Faulty() : Game("faulty") {
    add_command("flood", [](game::World& world, const UserId&, const Value&) {
      world.state()["text"].set(std::string(std::size_t{2} << 20, 'x'));
      return Value();
    });
  }
};

}  // namespace

TENURE_GAME(Faulty);
