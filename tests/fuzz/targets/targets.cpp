#include "tests/fuzz/targets/targets.hpp"

#include <array>

#include "game/script/lua/loader.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::fuzz {

std::span<const Target> all_targets() {
  static const std::array targets{msgpack_target(), json_target(),       request_target(),
                                  peer_target(),    record_target(),     log_target(),
                                  state_target(),   source_map_target(), csv_target(),
                                  key_set_target(), forwarded_target()};
  return targets;
}

const game::Catalog& examples() {
  static const game::Catalog games = [] {
    const game::ScriptLoader load = game::lua::loader({.time_limit = Millis(10000)}, {});
    game::Catalog catalog;
    for (const std::string name : {"arena", "bank", "builder", "cards", "quiz"}) {
      const std::filesystem::path folder = testing::source_path("examples/" + name);
      const Status added = catalog.add(*load(folder / "game.lua", folder), name);
      require(static_cast<bool>(added), "the examples have different ids");
    }
    return catalog;
  }();
  return games;
}

}  // namespace tenure::fuzz
