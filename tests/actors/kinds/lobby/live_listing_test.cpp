#include "actors/kinds/lobby/live_listing.hpp"

#include "tests/game/services/memory_rows.hpp"
#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

struct Crowded {
  // The one world with a mode and a label is behind all the others.
  Crowded() {
    index.set_slots(4);
    index.put({}, rare);
    for (std::int64_t i = 1; i <= 25'000; ++i) {
      index.put({}, {.world = "w" + std::to_string(i), .updated_at = i});
    }
  }

  Effects subscribe(const UserId& user, std::uint64_t id, const Map& filter) {
    Effects effects(Occasion{.subscriber = SubscriberId{id}});
    must(live.subscribe({.user = user, .input = filter}, effects));
    return effects;
  }

  static std::vector<Value> worlds_in(const Notice& snapshot) {
    std::vector<Value> worlds;
    for (const Value& entry : snapshot.body.at("worlds").as<Array>())
      worlds.push_back(entry["world"]);
    return worlds;
  }

  const game::Listing rare{.world = "rare", .mode = "duel", .label = "Castle"};
  game::MemoryRows rows;
  game::ListingIndex index{rows.store};
  LiveListing live{index};
};

}  // namespace

TEST_CASE("a live listing finds its one match behind any number of newer worlds") {
  Crowded lobby;
  const Effects by_mode = lobby.subscribe("ada", 1, {{"mode", "duel"}});
  REQUIRE(by_mode.notices.size() == 1);
  CHECK(Crowded::worlds_in(by_mode.notices[0]) == std::vector<Value>{"rare"});
  const Effects all = lobby.subscribe("ada", 2, {});
  CHECK(Crowded::worlds_in(all.notices.at(0)).size() == most_live_listings);
  CHECK(all.notices[0].body.at("truncated") == Value(true));
  lobby.live.remove(SubscriberId{2});

  // No index has labels, so this takes many turns, which another user's searches do not hold up.
  for (std::uint64_t id = 10; id < 110; ++id) lobby.subscribe("eve", id, {{"label", "none"}});
  REQUIRE(lobby.subscribe("bo", 3, {{"label", "castle"}}).notices.empty());
  Effects effects;
  lobby.live.search_on(effects);
  const game::Listing added{.world = "added", .label = "Sandcastle", .updated_at = 30'000};
  lobby.index.put({}, added);
  lobby.live.publish({}, added, effects);
  for (int turn = 0; turn < 30 && effects.notices.empty(); ++turn) lobby.live.search_on(effects);
  REQUIRE(effects.notices.size() == 1);
  CHECK(effects.notices[0].to == std::vector{SubscriberId{3}});
  CHECK(Crowded::worlds_in(effects.notices[0]) == std::vector<Value>{"added", "rare"});
  CHECK(effects.notices[0].body.at("truncated") == Value(false));
}

}  // namespace tenure::actors
