#include "game/views/view_diff.hpp"

#include "tests/support/json_patch.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/random_value.hpp"
#include "wire/msgpack.hpp"

namespace tenure::game {
namespace {

const InterestRules fog{.radius = 3, .entities = {"ships"}, .linked = {"cargo"}, .owned = {"maps"}};
constexpr std::array sailors{"ada", "bob", "cy", "a/b"};

Value random_sea(std::mt19937_64& random) {
  if (random() % 30 == 0) return testing::random_value(random, 1);
  Map sea;
  for (const char* key : {"ships", "cargo", "maps", "weather"}) {
    if (random() % 10 == 0) continue;
    Map entries;
    for (const char* id : sailors) {
      if (random() % 5 != 0) entries[id] = Map{{"x", random() % 8}, {"flag", random() % 2}};
    }
    sea[key] = random() % 10 == 0 ? Value("no map") : Value(entries);
  }
  return sea;
}

// The rules of `fog`, written out.
Value seen_through_fog(Value sea, const std::string& user) {
  if (sea.kind() != Value::Kind::map) return sea;
  const Value ships = std::as_const(sea)["ships"];
  for (auto& [key, value] : sea.as<Map>()) {
    if (key == "weather") continue;
    if (value.kind() != Value::Kind::map) value = Map{};
    const bool is_owned = key == "maps";
    std::erase_if(value.as<Map>(), [&](const auto& entry) {
      const auto own = ships[user]["x"].number();
      const auto other = ships[entry.first]["x"].number();
      return is_owned ? entry.first != user : own && other && std::abs(*own - *other) > fog.radius;
    });
  }
  return sea;
}

}  // namespace

TEST_CASE("shared differences take each viewer to exactly what it may see") {
  std::mt19937_64 random(3);
  std::map<std::string, View> views;
  std::map<std::string, Value> mirrors;
  for (int frame = 0; frame < 600; ++frame) {
    Value drawn = random_sea(random);
    if (drawn.kind() == Value::Kind::map && !drawn.find("ships")) drawn.as<Map>().clear();
    const auto sea = std::make_shared<const Value>(drawn);
    const auto common = std::make_shared<const Value>(Map{{"round", frame / 7}});
    const std::map<std::string, View> earlier = views;
    ViewDiff diff;
    for (const std::string user : {"ada", "bob", "a/b", ""}) {
      const View& seen = views[user] = {common, Map{{"player", random() % 2}}, sea,
                                        hidden_from(fog, *sea, user), &fog};
      if (frame == 0) {
        mirrors[user] = seen.whole();
        continue;
      }
      EncodedOps ops = diff.common(earlier.at(user), seen);
      diff.add_own(earlier.at(user), seen, ops);
      std::string array;
      Packer(array).array(ops.count);
      testing::apply_json_patch(mirrors[user], must(from_msgpack(array + ops.bytes)).as<Array>());
      REQUIRE(mirrors[user] == seen.whole());
      REQUIRE(mirrors[user]["state"] == seen_through_fog(*sea, user));
    }
  }
}

}  // namespace tenure::game
