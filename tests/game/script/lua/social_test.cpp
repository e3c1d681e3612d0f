#include "game/services/presence/hooks.hpp"
#include "tests/game/script/lua/script.hpp"

namespace tenure::game {
namespace {

Result<GamePtr> load_social(const std::string& parts) {
  const testing::TempDir folder;
  return lua::loader(testing::patient_limits, {})(
      folder.write("g.lua", "return { id = 'g',\n" + parts + "}"), {});
}

// A lane of a game whose `presence` table holds `rules`.
struct RuledLane {
  explicit RuledLane(const std::string& rules, const Limits& limits = testing::patient_limits)
      : game(must(load_social("presence = {" + rules + "}"))),
        hooks(game->social().presence,
              SocialHost([this] { return facts; }, game->social().presence.reads, limits)) {
    set_state("{}");
  }

  GamePtr game;
  std::shared_ptr<const WorldFacts> facts;
  PresenceHooks hooks;
  Lane lane{PresenceSettings{}};
  Timestamp now = 1'000'000;

  void set_state(std::string_view state) {
    facts = std::make_shared<const WorldFacts>(
        WorldFacts{"w", {"ada", "bob"}, state_for_hooks(game->social(), json(state))});
  }
  // Each comes a second after the last.
  Result<Value> sync(const UserId& user, std::string_view fields = "{}") {
    now += 1000;
    const SyncRequest request = must(parse_sync(json(fields)));
    const Result<Ruling> ruling = hooks.rule(lane, user, Seq{1}, request, now);
    if (!ruling) return ruling.error();
    return lane.sync(user, Seq{1}, request, *ruling, now).reply;
  }
  std::string place(const UserId& user, std::string_view fields = "{}") {
    const Value reply = must(sync(user, fields));
    const Value& pose = reply["pose"];
    return to_json(Array{pose["x"], pose["y"], pose["z"], reply["kind"]});
  }
  Result<Value> residents() {
    return hooks.residents(
        now, [this](const UserId& user) { return lane.listed(user, Seq{1}, now) != nullptr; });
  }
};

constexpr const char* far_and_high = R"({"pose": {"x": 999, "y": 99, "z": 0}})";

}  // namespace

TEST_CASE("the server decides a kind and the kind decides the clamps") {
  RuledLane lane(R"(max_speed = 4, reads = { "pilots" },
    kinds = { flyer = { max_speed = 40, max_vertical_offset = 50 } },
    kind = function(world, user, wanted)
      if wanted == "flyer" and (world.state.pilots or {})[user] then return "flyer" end
    end)");
  lane.set_state(R"({"pilots": {"ada": true}})");
  const char* claim = R"({"kind": "flyer", "pose": {"x": 999, "y": 99, "z": 0}})";
  CHECK(lane.place("bob", claim) == "[2.0,3.0,0.0,null]");
  CHECK(lane.place("ada", claim) == R"([20.0,50.0,0.0,"flyer"])");
  CHECK(lane.place("ada", far_and_high) == R"([40.0,50.0,0.0,"flyer"])");

  lane.set_state(R"({"pilots": {"bob": true}})");
  // A keep-alive does not clamp the height again.
  CHECK(lane.place("ada") == "[40.0,50.0,0.0,null]");
  CHECK(lane.place("ada", far_and_high) == "[42.0,3.0,0.0,null]");
  CHECK(lane.place("bob") == R"([2.0,3.0,0.0,"flyer"])");
  CHECK(lane.place("bob", R"({"kind": ""})") == "[2.0,3.0,0.0,null]");
}

TEST_CASE("a claimed kind means nothing to a game with no hook") {
  CHECK(RuledLane("").place("ada", R"({"kind": "flyer"})") == "[0.0,0.0,0.0,null]");
}

TEST_CASE("a session starts at its spawn and stands on the floor where its move ends") {
  RuledLane lane(R"(
    spawn = function(world, user) return { x = 100 * #world.members, y = 9, z = #world.id } end,
    floor = function(world, x, z) if x < 210 then return x end end)");
  CHECK(lane.place("ada") == "[200.0,9.0,1.0,null]");
  const char* run = R"({"pose": {"x": 999, "y": 0, "z": 1}})";
  CHECK(lane.place("bob", run) == "[206.0,206.0,1.0,null]");
  CHECK(lane.place("bob", run) == "[212.0,0.0,1.0,null]");
}

TEST_CASE("each call of a hook draws new random numbers") {
  RuledLane lane("spawn = function(world) return { x = world:random(), z = 0 } end");
  CHECK(lane.place("ada") != lane.place("bob"));
}

TEST_CASE("a presence hook that fails makes no row") {
  const auto [rules, code] = GENERATE(table<std::string, Code>({
      {"kind = function(world) return world:refuse('banned') end", Code::refused},
      {"kind = function() return 'unlisted' end", Code::script_error},
      {"kind = function() return 7 end", Code::script_error},
      {"spawn = function() error('no') end", Code::script_error},
      {"spawn = function() return { x = 1 } end", Code::script_error},
      {"spawn = function() return { x = 1e300, z = 0 } end", Code::script_error},
      {"spawn = function(world) world.state.seen = true end", Code::script_error},
      {"spawn = function(world) world:emit('born', {}) end", Code::script_error},
      {"spawn = function(world) world:wake_at(1, 'soon') end", Code::script_error},
      {"floor = function() return 0 / 0 end", Code::script_error},
      {"floor = function() return 'low' end", Code::script_error},
      {"floor = function() while true do end end", Code::script_limit},
  }));
  CAPTURE(rules);
  RuledLane lane(rules, code == Code::script_limit ? Limits{} : testing::patient_limits);
  CHECK(error_of(lane.sync("ada", far_and_high)).code == code);
  CHECK(lane.lane.empty());
}

TEST_CASE("a resident is dormant unless it or its owner is online") {
  // The random label shows whether the hook has run again.
  RuledLane lane(R"(reads = { "cats" }, residents = function(world)
    local all = { { id = "ada", label = tostring(world:random()) } }
    for _, cat in ipairs(world.state.cats or {}) do all[#all + 1] = cat end
    return all
  end)");
  lane.set_state(R"({"cats": [{"id": "tom", "owner": "bob", "pose": {"x": 1, "z": 2}}]})");
  const auto dormant = [&] {
    const Value all = must(lane.residents())["residents"];
    return to_json(Array{all[0]["dormant"], all[1]["dormant"]});
  };
  const Value first = must(lane.residents())["residents"];
  CHECK(first[1] == json(R"({"id": "tom", "owner": "bob", "dormant": true, "pose":
      {"x": 1.0, "y": 0.0, "z": 2.0, "rotation_y": 0.0, "rotation_pitch": 0.0}})"));
  must(lane.sync("bob", far_and_high));
  CHECK(dormant() == "[true,false]");
  must(lane.sync("ada"));
  lane.lane.leave("bob", {});
  CHECK(dormant() == "[false,true]");
  CHECK(must(lane.residents())["residents"][0]["label"] == first[0]["label"]);

  lane.set_state("{}");
  CHECK(must(lane.residents())["residents"].as<Array>().size() == 1);
  lane.set_state(R"({"cats": [{"id": "ada"}]})");
  CHECK(error_of(lane.residents()).code == Code::script_error);
}

TEST_CASE("hooks are told only of steps that touch what they read") {
  const SocialRules rules{.presence = {.reads = {"homes"}}, .chat = {.reads = {"muted"}}};
  const auto told = [&](Path path) {
    return changes_state_for_hooks(rules, {{PatchOp::Kind::replace, std::move(path), 1}});
  };
  CHECK(told({"state"}));
  CHECK(told({"state", "homes", "ada"}));
  CHECK(told({"state", "muted"}));
  CHECK_FALSE(told({"state", "score"}));
  CHECK_FALSE(told({"players", "homes"}));
}

TEST_CASE("wrong rules for presence or chat or feeds stop a game from loading") {
  const auto [parts, complaint] = GENERATE(table<std::string, std::string>({
      {"presence = 1", R"(g.lua:2: "presence" must be a table)"},
      {"presence = { raduis = 1 }", R"(did you mean "radius"?)"},
      {"presence = { radius = -1 }", "presence.radius must be a number from 0"},
      {"presence = { max_speed = 'fast' }", R"("max_speed" must be a number)"},
      {"presence = { kinds = { rider = {} } }", "needs the hook presence.kind"},
      {"presence = { kinds = { 'rider' } }", R"("kinds" must be like)"},
      {"chat = { filter = true }", R"("filter" must be a function)"},
      {"feeds = { built = true }", R"("feeds" must be a list of names)"},
      {"feeds = { ('a'):rep(257) }", "1 to 256 characters"},
  }));
  CHECK_THAT(error_of(load_social(parts)).message, Catch::Contains(complaint));
}

}  // namespace tenure::game
