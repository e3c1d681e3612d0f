#include <cmath>

#include "game/chunk_key.hpp"
#include "tests/game/puppet.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::game {
namespace {

using Catch::Contains;

Array chunk_cases(const char* name) {
  const Value rules = json(testing::read_file(testing::source_path("tests/game/rules.json")));
  REQUIRE(!rules[name]["cases"].as<Array>().empty());
  return rules[name]["cases"].as<Array>();
}

std::string row_key(std::size_t index) {
  return std::to_string(index) + ",0";
}

std::vector<std::string> row_keys(std::size_t count) {
  std::vector<std::string> keys(count);
  for (std::size_t index = 0; index < count; ++index) keys[index] = row_key(index);
  return keys;
}

}  // namespace

TEST_CASE("chunk keys are those that JGengine 0.18 gives but for its quirks") {
  for (const Value& item : chunk_cases("chunk_key_at")) {
    const Value& at = item["input"]["position"];
    const double size = *item["input"]["size"].number();
    CHECK(item["expected"] == must(cell_at(*at["x"].number(), *at["z"].number(), size)).key());
  }
  for (const Value& item : chunk_cases("parse_chunk_key")) {
    const std::optional<ChunkCell> cell = parse_chunk_key(item["input"]["key"].as<std::string>());
    const Value parsed = cell ? Value(Map{{"cx", cell->cx}, {"cz", cell->cz}}) : Value();
    CHECK(parsed == (item["quirk"].is_null() ? item["expected"] : Value()));
  }
  for (const Value& item : chunk_cases("chunk_keys_in_radius")) {
    const Value& input = item["input"];
    const auto keys =
        chunk_keys_in_radius(*input["center"]["x"].number(), *input["center"]["z"].number(),
                             *input["radius"].number(), *input["size"].number());
    REQUIRE(keys.ok() == item["quirk"].is_null());
    if (keys) CHECK(item["expected"] == Array(keys->begin(), keys->end()));
  }
  CHECK(must(cell_at(-0.0, -0.001, 64)).key() == "0,-1");
  for (const char* key : {"", ",", "-0,0", "+1,0", "0,99999999999999999999"}) {
    CHECK_FALSE(parse_chunk_key(key));
  }
  for (const double far : {std::nan(""), HUGE_VAL, 1e300}) {
    CHECK_FALSE(cell_at(far, 0, 64));
    CHECK_FALSE(chunk_keys_in_radius(0, 0, far, 64));
  }
  CHECK(error_of(chunk_keys_in_radius(0, 0, 16, 1)).code == Code::too_large);
}

TEST_CASE("a chunk or its absence is loaded once and only when touched") {
  StoredWorld stage;
  stage.join("ada");
  for (const std::string& key : row_keys(1000)) stage.disk.chunks[key] = to_msgpack(Map{{"n", 1}});
  stage.disk.snapshot(stage.model);
  const auto bump = [](World& world) {
    const Ref count = world.chunk(world.chunk_key(64, 63))["n"];
    count.set(count.integer() + (world.chunk("-1,-1").exists() ? 100 : 1));
  };
  must(stage.run(bump));
  CHECK(must(stage.run(bump)).step->patch ==
        Patch{{PatchOp::Kind::replace, {"chunks", "1,0", "n"}, 3}});
  must(stage.run([](World& world) { world.chunk("2,0").erase(); }));
  CHECK(stage.disk.loads == 3);

  stage.restart();
  CHECK(stage.disk.loads == 5);
  CHECK(stage.model.tree()["chunks"] == json(R"({"1,0": {"n": 3}})"));
  stage.disk.snapshot(stage.model);
  CHECK(stage.disk.chunks.size() == 999);
  CHECK(stage.disk.chunks["1,0"] == to_msgpack(Map{{"n", 3}}));
  CHECK(error_of(stage.model.restore("chunk/1,0", to_msgpack(Map{}))).code == Code::corrupt);
}

TEST_CASE("unchanged chunks are evicted least recently used first and changed ones never") {
  StoredWorld stage(Save::chunks, {.chunk_cache_bytes = 4000});
  stage.join("ada");
  const Value chunk = Map{{"text", std::string(1000, 'x')}};
  for (const std::string& key : row_keys(10)) stage.disk.chunks[key] = to_msgpack(chunk);
  const auto resident = [&] {
    std::string keys;
    for (const auto& [key, value] : stage.model.tree()["chunks"].as<Map>()) keys += key.front();
    return keys;
  };
  must(stage.run([](World& world) { world.chunk("9,0")["changed"].set(true); }));
  for (const char* key : {"0,0", "1,0", "2,0", "0,0", "3,0"}) must(stage.model.chunks({key}));
  CHECK(resident() == "0239");
  const auto read_and_refuse = [](World& world) {
    for (const std::string& key : row_keys(8)) world.chunk(key).exists();
    world.refuse("no");
  };
  CHECK_FALSE(stage.run(read_and_refuse));
  CHECK(resident() == "5679");

  for (int cz = 1; cz < 100; ++cz) must(stage.model.chunks({ChunkCell{0, cz}.key()}));
  CHECK(resident() == "9");
  for (const std::string& key : row_keys(100)) {
    must(stage.run([&](World& world) { world.chunk(key).set(Map{{"key", key}, {"of", chunk}}); }));
    CHECK(resident().size() <= 6);
  }
  CHECK(must(stage.model.chunks({"50,0"}))["50,0"]["key"] == "50,0");
}

TEST_CASE("chunks have canonical keys and are maps of bounded size and number") {
  StoredWorld stage(Save::chunks, {.chunk_bytes = 100});
  stage.join("ada");
  const auto set = [&](const char* key, const Value& chunk) {
    return error_of(stage.run([&](World& world) { world.chunk(key).set(chunk); }));
  };
  CHECK_THAT(set("01,0", Map{}).message, Contains("not a chunk key"));
  CHECK_THAT(set("0,0", 1).message, Contains("must be a map"));
  CHECK(set("0,0", Map{{"text", std::string(100, 'x')}}).code == Code::script_limit);
  const auto sweep = [](World& world) {
    for (const std::string& key : row_keys(max_chunks_per_call + 1)) world.chunk(key);
  };
  CHECK(error_of(stage.run(sweep)).code == Code::script_limit);
  CHECK(stage.model.tree()["chunks"] == Map{});
}

TEST_CASE("a read of chunks is for members and omits absent and repeated keys") {
  StoredWorld stage(Save::chunks, {.state_bytes = 150});
  stage.join("ada");
  must(stage.run([](World& world) {
    world.chunk("0,0").set(Map{{"n", 1}});
    for (const char* key : {"0,1", "0,2"}) world.chunk(key).set(Map{{"s", std::string(99, 'x')}});
  }));
  WorldModel& model = stage.model;
  std::vector<std::string> keys = row_keys(64);
  keys.emplace_back("0,0");
  CHECK(must(model.chunks("ada", keys)) == json(R"({"0,0": {"n": 1}})"));
  CHECK(error_of(model.chunks("ada", row_keys(65))).code == Code::too_large);
  CHECK(error_of(model.chunks("ada", {"0,1", "0,2"})).code == Code::too_large);
  CHECK(error_of(model.chunks("ada", {"0, 0"})).code == Code::bad_request);
  CHECK(error_of(model.chunks("bob", {"0,0"})).code == Code::not_member);
  CHECK(error_of(WorldModel().chunks("ada", {})).code == Code::world_not_found);
}

TEST_CASE("an emptied world keeps its chunks only if they are saved") {
  const Save save = GENERATE(Save::none, Save::chunks);
  StoredWorld stage(save);
  for (const char* user : {"ada", "bob"}) stage.join(user);
  must(stage.run([](World& world) { world.chunk("0,0").set(Map{}); }));
  stage.disk.snapshot(stage.model);
  must(stage.run([](World& world) { world.chunk("1,0").set(Map{}); }));
  CHECK_FALSE(stage.leave("bob").drop_chunks);

  WorldModel replayed = stage.disk.recover();
  const Outcome left = must(stage.model.leave(stage.game, "ada", 100));
  CHECK(left.drop_chunks == (save == Save::none));
  must(replayed.fold(*left.step));
  const std::size_t kept = save == Save::none ? 0 : 2;
  CHECK(must(replayed.chunks(row_keys(2))).as<Map>().size() == kept);
  stage.keep(left);
  CHECK(must(stage.model.chunks(row_keys(2))).as<Map>().size() == kept);
  stage.disk.snapshot(stage.model);
  CHECK(stage.disk.chunks.size() == kept);
}

TEST_CASE("a game cannot hide a chunk that fails to load") {
  Puppet game;
  game.rules = [](World& world) -> Value {
    world.state()["touched"].set(true);
    try {
      return world.chunk("0,0").get();
    } catch (const Fault& fault) {
      return fault.what();
    }
  };
  bool throws = false;
  WorldModel model({}, [&](std::string_view) -> Result<std::optional<std::string>> {
    if (throws) throw std::logic_error("the disk failed");
    return to_msgpack("not a map");
  });
  must(model.create(game, {.id = {"w"}}, 1, 1));
  must(model.join(game, "ada", "", 1));
  CHECK(error_of(model.command(game, "ada", "run", {}, 1)).code == Code::corrupt);
  throws = true;
  CHECK_THROWS_AS(model.command(game, "ada", "run", {}, 1), std::logic_error);
  CHECK(model.tree()["state"] == Map{});
}

}  // namespace tenure::game
