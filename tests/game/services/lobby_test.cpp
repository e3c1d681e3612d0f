#include "game/services/lobby/lobby.hpp"

#include <filesystem>
#include <random>

#include "game/world/model.hpp"
#include "tests/game/services/memory_rows.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::game {
namespace {

using WorldNames = std::vector<std::string>;

Value reference_rules() {
  return json(testing::read_file(testing::source_path("tests/game/rules.json")));
}

Array reference_cases(std::string_view section) {
  Array cases = reference_rules()[section]["cases"].as<Array>();
  REQUIRE(!cases.empty());
  return cases;
}

// A lobby that is loaded again from its rows before each use.
class Desk {
 public:
  explicit Desk(const LobbySettings& chosen) : settings(chosen), lobby_(stored.store) {}

  Lobby& lobby() {
    stored.commit();
    if (reloads) lobby_ = Lobby(stored.store);
    lobby_.set_settings(settings);
    return lobby_;
  }
  bool has_room(const std::string& world) {
    const ListingIndex& listings = lobby().listings();
    return listings.has_room(listings.find(world).value());
  }
  // But for the row that says how the index was made.
  bool is_empty() {
    stored.commit();
    return stored.rows.size() == stored.rows.count("i");
  }

  void report(const std::string& world, std::string_view meta_fields = "{}", Map letter = {}) {
    Map meta = json(meta_fields).as<Map>();
    meta.insert({{"world", world}, {"status", "running"}});
    letter.emplace("meta", meta);
    must(lobby().report(letter));
  }

  Result<Pick> pick(const UserId& user, std::string_view fields = "{}", bool quick = false,
                    std::set<std::string> refused = {}) {
    return lobby().pick({user, quick, json(fields), std::move(refused), "new-" + user}, now);
  }
  std::string join(const UserId& user) { return must(pick(user)).world; }
  std::string quick(const UserId& user, std::string_view fields = "{}") {
    return must(pick(user, fields, true)).world;
  }

  WorldNames list(std::string_view request = "{}") {
    return names(must(lobby().listings().list(json(request))));
  }
  WorldNames browse(std::string_view request = "{}") {
    return names(must(lobby().listings().browse(json(request))));
  }
  static WorldNames names(const Value& page) {
    WorldNames names;
    for (const Value& row : page["worlds"].as<Array>()) {
      names.push_back(row["world"].as<std::string>());
    }
    return names;
  }

  Timestamp now = 1000;
  bool reloads = true;
  MemoryRows stored;
  LobbySettings settings;

 private:
  Lobby lobby_;
};

// The cases list their worlds as candidates: the running ones by age, and then the open ones.
Value reference_selection(const Value& input) {
  const auto& worlds = input["worlds"].as<Array>();
  double slots = default_slots;
  for (const Value& world : worlds) slots = std::min(slots, *world["slots"].number());
  Desk desk({static_cast<std::size_t>(input["slots_override"].number().value_or(slots)),
             input["matchmaking"] == "singleton"});
  std::string status = "running";
  double last_created = 0;
  for (const Value& world : worlds) {
    if (*world["created_at"].number() < last_created) status = "open";
    last_created = *world["created_at"].number();
    const auto& members = world["members"].as<Array>();
    Map meta = world.as<Map>();
    meta.insert({{"status", status}, {"member_count", members.size()}});
    const auto& id = world["id"].as<std::string>();
    desk.report(id, to_json(meta));
    for (const Value& member : members) desk.report(id, to_json(meta), {{"joined", member}});
  }
  const Result<Pick> pick = desk.pick(input["user_id"].as<std::string>());
  if (!pick) return Map{{"kind", "refuse"}, {"reason", info(pick.error().code).name}};
  if (pick->create) return Map{{"kind", "create"}};
  return Map{{"kind", "join"}, {"world_id", pick->world}};
}

struct Doorway : Game {
  Doorway() : Game("doorway") {}
};

}  // namespace

TEST_CASE("a pick selects the worlds that JGengine 0.18 selects") {
  for (const Value& item : reference_cases("select_join_target")) {
    CAPTURE(item["name"]);
    CHECK(reference_selection(item["input"]) == item["expected"]);
  }
}

TEST_CASE("join codes have the normal forms of JGengine 0.18 but fold only ASCII") {
  for (const Value& item : reference_cases("normalize_join_code")) {
    const std::string normal = normalize_join_code(item["input"]["code"].as<std::string>());
    if (const auto* quirk = item["quirk"].get_if<std::string>()) {
      CHECK_THAT(*quirk, Catch::EndsWith("gives " + normal));
    } else {
      CHECK(Value(normal) == item["expected"]);
    }
  }
}

TEST_CASE("private worlds block whom JGengine 0.18 blocks and also empty codes") {
  const Doorway game;
  for (const Value& item : reference_cases("is_private_join_blocked")) {
    const Value& input = item["input"];
    CAPTURE(input);
    const auto code = [&](const char* name) {
      return input[name].is_null() ? "" : input[name].as<std::string>();
    };
    WorldModel model;
    const Map request{{"visibility", input["visibility"]}, {"join_code", input["world_code"]}};
    must(model.create(game, must(parse_create_options({"w"}, request)), 1, 1));
    if (input["is_member"].as<bool>()) must(model.join(game, "me", code("world_code"), 1));
    const auto joined = model.join(game, "me", code("supplied_code"), 1);
    const bool blocked = item["expected"].as<bool>() || !item["quirk"].is_null();
    REQUIRE(joined.ok() != blocked);
    if (blocked) CHECK(joined.error().code == Code::world_private);
  }
}

TEST_CASE("every section of the reference cases is named by a test") {
  std::string sources;
  const std::filesystem::path folder = testing::source_path("tests/game");
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() == ".cpp") sources += testing::read_file(file.path());
  }
  const Value rules = reference_rules();
  for (const auto& [section, content] : rules.as<Map>()) {
    CAPTURE(section);
    if (content.find("cases") == nullptr) continue;
    CHECK(sources.find('"' + section + '"') != std::string::npos);
  }
}

TEST_CASE("generated join codes have six characters that cannot be misread") {
  std::mt19937_64 random(1);
  std::set<char> seen;
  for (int i = 0; i < 200; ++i) {
    const std::string code = make_join_code(random());
    REQUIRE(code.size() == 6);
    seen.insert(code.begin(), code.end());
  }
  CHECK(std::string(seen.begin(), seen.end()) == "23456789ABCDEFGHJKLMNPQRSTUVWXYZ");
}

TEST_CASE("racing picks fill a provisional world with its founder's options") {
  Desk desk({2});
  const Pick first = must(desk.pick("ada", R"({"mode": "duel", "game": "g"})"));
  CHECK((first.world == "new-ada" && first.create && !first.options));
  CHECK(desk.join("ada") == "new-ada");
  const Pick second = must(desk.pick("bob", R"({"visibility": "private", "join_code": "x"})"));
  CHECK((second.world == "new-ada" && second.create));
  CHECK(second.options.value() == json(R"({"mode": "duel"})"));
  CHECK(desk.join("cy") == "new-cy");
  CHECK(desk.browse().empty());

  desk.report("new-ada", R"({"member_count": 1})", {{"joined", "ada"}});
  CHECK_FALSE(must(desk.pick("bob")).create);
  CHECK(desk.join("di") == "new-cy");
  CHECK(desk.list() == WorldNames{"new-ada"});
}

TEST_CASE("a seat is given up on a join or a refusal or a release or after its time") {
  Desk desk({1});
  desk.report("a");
  REQUIRE(desk.join("ada") == "a");
  SECTION("join and leave") {
    desk.report("a", R"({"member_count": 1})", {{"joined", "ada"}});
    CHECK_FALSE(desk.lobby().next_expiry());
    desk.report("a", R"({"status": "open"})", {{"left", "ada"}});
  }
  SECTION("refusal") {
    CHECK(must(desk.pick("ada", "{}", false, {"a"})).world == "new-ada");
  }
  SECTION("release") {
    desk.lobby().release("ada", "other", false);
    CHECK_FALSE(desk.has_room("a"));
    desk.lobby().release("ada", "a", true);
  }
  SECTION("time") {
    CHECK(desk.lobby().next_expiry() == 16000);
    desk.lobby().expire(15999);
    CHECK_FALSE(desk.has_room("a"));
    desk.lobby().expire(16000);
  }
  CHECK(desk.join("bob") == "a");
}

TEST_CASE("worlds that never appear or that close leave nothing in the lobby") {
  Desk desk({4});
  REQUIRE(desk.join("ada") == "new-ada");
  SECTION("unmade") {
    desk.lobby().release("ada", "new-ada", true);
  }
  SECTION("never reported") {
    desk.lobby().expire(desk.now + provisional_lifetime.count());
  }
  SECTION("closed") {
    desk.report("new-ada", R"({"member_count": 1})", {{"joined", "bob"}});
    desk.report("new-ada", R"({"status": "closed"})");
  }
  CHECK_FALSE(desk.lobby().next_expiry());
  CHECK(desk.is_empty());
  CHECK(desk.join("bob") == "new-bob");
}

TEST_CASE("a new private world is kept from strangers and needs a code") {
  Desk desk({4});
  CHECK(error_of(desk.pick("ada", R"({"visibility": "private", "join_code": "-"})")).code ==
        Code::world_private);
  must(desk.pick("ada", R"({"visibility": "private", "join_code": "x"})"));
  CHECK(desk.join("bob") == "new-bob");
  CHECK(desk.quick("cy") == "new-bob");
}

TEST_CASE("a singleton is one world for first joins and quick matches alike") {
  Desk desk({2, true});
  CHECK(desk.join("ada") == "new-ada");
  CHECK(desk.quick("bob", R"({"mode": "other"})") == "new-ada");
  CHECK(error_of(desk.pick("cy")).code == Code::world_full);
  CHECK(error_of(desk.pick("bob", "{}", false, {"new-ada"})).code == Code::world_full);
  CHECK(desk.join("cy") == "new-ada");
}

TEST_CASE("quick match takes the fullest fitting world with room") {
  Desk desk({4});
  desk.report("full", R"({"member_count": 4})");
  desk.report("hidden", R"({"member_count": 3, "visibility": "private"})");
  desk.report("fresh", R"({"member_count": 3, "updated_at": 9})");
  desk.report("stale", R"({"member_count": 3, "updated_at": 2})");
  desk.report("duel", R"({"status": "open", "mode": "duel", "tags": ["eu", "pro"]})");
  CHECK(desk.quick("ada") == "stale");
  CHECK(desk.quick("bob") == "fresh");
  CHECK(desk.quick("bob", R"({"mode": "duel", "tags": ["pro"]})") == "duel");
  CHECK(desk.quick("cy") == "fresh");
  CHECK(desk.quick("di", R"({"mode": "duel", "tags": ["us"]})") == "new-di");
  CHECK(desk.quick("ed", R"({"tags": ["us"]})") == "new-di");
}

TEST_CASE("listings are filtered and ordered before they are cut") {
  Desk desk({4});
  desk.report("full", R"({"member_count": 4, "updated_at": 1, "label": "Big Castle"})");
  desk.report("new", R"({"member_count": 1, "updated_at": 7, "mode": "m", "tags": ["a", "b"]})");
  desk.report("old", R"({"member_count": 1, "updated_at": 3, "tags": ["a"], "join_code": "x"})");
  desk.report("empty", R"({"status": "open", "updated_at": 8})");
  desk.report("hidden", R"({"member_count": 2, "updated_at": 9, "visibility": "private"})");
  CHECK(desk.list() == WorldNames{"new", "old", "full"});
  CHECK(desk.list(R"({"limit": -3})") == WorldNames{"new"});
  CHECK(desk.list(R"({"limit": 2.9})") == WorldNames{"new", "old"});
  CHECK(desk.list(R"({"limit": 1, "label": "g cAS"})") == WorldNames{"full"});
  CHECK(desk.browse() == WorldNames{"full", "new", "old", "empty"});
  CHECK(desk.browse(R"({"not_full": true})") == WorldNames{"new", "old", "empty"});
  CHECK(desk.browse(R"({"tags": ["b", "a"]})") == WorldNames{"new"});
  CHECK(desk.browse(R"({"mode": "m"})") == WorldNames{"new"});
  CHECK(must(desk.lobby().listings().list(Map{}))["worlds"][1] ==
        json(R"({"world": "old", "status": "running", "mode": null, "label": null, "tags": ["a"],
                 "member_count": 1, "slots": 4, "created_at": 0, "updated_at": 3})"));
  for (const char* bad : {R"({"cursor": "?"})", R"({"limit": "1"})", R"({"not_full": 1})"}) {
    CHECK(error_of(desk.lobby().listings().list(json(bad))).code == Code::bad_request);
  }
}

TEST_CASE("pages cover every world once and a search looks at a bounded number") {
  Desk desk({4});
  desk.reloads = false;
  for (std::size_t i = 0; i < max_examined + 50; ++i) {
    desk.report("w" + std::to_string(i), R"({"member_count": 2})");
  }
  desk.report("z", R"({"label": "rare", "mode": "rare"})");
  CHECK(desk.list().size() == 20);
  std::multiset<std::string> seen;
  for (Value page = Map{}; seen.empty() || !page["cursor"].is_null();) {
    page = must(desk.lobby().listings().browse(Map{{"limit", 999}, {"cursor", page["cursor"]}}));
    REQUIRE(Desk::names(page).size() <= 100);
    for (const std::string& world : Desk::names(page)) seen.insert(world);
  }
  CHECK(seen.size() == max_examined + 51);
  CHECK(std::ranges::adjacent_find(seen) == seen.end());

  const Value first = must(desk.lobby().listings().list(Map{{"label", "rare"}}));
  CHECK(Desk::names(first).empty());
  CHECK(desk.list(to_json(Map{{"label", "rare"}, {"cursor", first["cursor"]}})) == WorldNames{"z"});
  CHECK(desk.quick("ada", R"({"mode": "rare"})") == "z");
}

TEST_CASE("an empty private world takes no room in the lobby") {
  Desk desk({.slots = 2});
  desk.report("p", R"({"visibility": "private", "member_count": 1})", {{"joined", "ada"}});
  CHECK(must(desk.pick("ada")).world == "p");
  desk.report("p", R"({"visibility": "private", "member_count": 0})", {{"left", "ada"}});
  CHECK(desk.is_empty());
}

TEST_CASE("a lobby names the limit that it has reached") {
  Desk desk({.slots = 2, .max_seats = 2});
  const Map large{{"config", Map{{"text", std::string(max_matchmade_config_bytes, 'x')}}}};
  CHECK(error_of(desk.pick("ada", to_json(large))).code == Code::too_large);
  desk.join("ada");
  desk.quick("bob", R"({"mode": "m"})");
  CHECK_THAT(error_of(desk.pick("bob", R"({"mode": "n"})", true)).message,
             Catch::Contains("2 worlds"));
  CHECK_THAT(error_of(desk.pick("cy")).message, Catch::Contains("2 reserved seats"));
  desk.report("more");
  CHECK(desk.list() == WorldNames{"more"});
}

TEST_CASE("a large lobby is loaded and searched from few of its rows") {
  Desk desk({4});
  desk.report("rare", R"({"mode": "common", "tags": ["rare"]})");
  for (int i = 0; i < 5000; ++i) {
    desk.report("w" + std::to_string(i),
                R"({"mode": "common", "member_count": 2, "updated_at": 5})");
  }
  desk.stored.reads = 0;
  CHECK(desk.list(R"({"tags": ["rare"]})") == WorldNames{"rare"});
  CHECK(desk.join("ada") == "rare");
  CHECK(desk.stored.reads < 50);
  CHECK(desk.browse(R"({"mode": "common", "tags": ["rare"]})") == WorldNames{"rare"});
  CHECK(desk.quick("bob", R"({"mode": "common", "tags": ["rare"]})") == "rare");
}

// With the same requests, and with a change of slots or the rows of format 2 on the way.
TEST_CASE("an index that has caught up is the one that would have been kept all along") {
  const bool is_format_2 = GENERATE(false, true);
  std::mt19937 random(GENERATE(1U, 2U));
  Desk kept({3});
  Desk caught_up({is_format_2 ? 3U : 2U});
  const auto report = [&] {
    const std::string world = "w" + std::to_string(random() % 200);
    const Map meta{{"member_count", random() % 4},
                   {"updated_at", random() % 50},
                   {"mode", "m" + std::to_string(random() % 3)},
                   {"status", random() % 20 == 0 ? "closed" : "running"}};
    const Map letter{{random() % 2 == 0 ? "joined" : "left", "u" + std::to_string(random() % 9)}};
    for (Desk* desk : {&kept, &caught_up}) desk->report(world, to_json(meta), letter);
  };
  for (int i = 0; i < 500; ++i) report();
  for (Desk* desk : {&kept, &caught_up}) desk->quick("ada", R"({"mode": "new"})");
  if (is_format_2) caught_up.stored.keep_only("lmos");
  caught_up.settings.slots = 3;
  REQUIRE(caught_up.lobby().listings().is_usable() != is_format_2);
  while (caught_up.lobby().listings().is_behind()) {
    caught_up.lobby().catch_up();
    for (int i = 0; i < 50 && !is_format_2; ++i) report();
  }
  kept.lobby();
  CHECK((caught_up.stored.rows == kept.stored.rows));
}

}  // namespace tenure::game
