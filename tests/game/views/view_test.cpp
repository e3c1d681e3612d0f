#include "game/views/view.hpp"

#include "game/world/model.hpp"
#include "tests/support/json_patch.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/random_value.hpp"

namespace tenure::game {
namespace {

const std::vector<UserId> scribblers{"ada", "b/o~b", "cy"};
const std::vector<std::string> scribbled_keys{"0,0", "-1,2", "7,7"};

// Changes something at or below `here`, which is an array or a map.
void scribble(const Ref& here, std::mt19937_64& random) {
  const auto names = std::to_array<std::string_view>({"a", "0", "-", "", "~1", "x/y"});
  const bool is_array = here.get().kind() == Value::Kind::array;
  const std::size_t index = random() % (here.size() + 1);
  const Ref child = is_array ? here[index] : here[names.at(random() % names.size())];
  if (depth_of(child.get()) > 0 && random() % 4 != 0) {
    scribble(child, random);
  } else if (random() % 4 == 0) {
    child.erase();
  } else if (is_array && (!child.exists() || random() % 2 == 0)) {
    here.insert(index, testing::random_value(random, 2));
  } else {
    child.set(testing::random_value(random, 2));
  }
}

class ScribbleGame : public Game {
 public:
  explicit ScribbleGame(std::mt19937_64& random) : Game("scribble"), random_(&random) {
    add_command("scribble", [this](World& world, const UserId&, const Value&) {
      for (auto left = (*random_)() % 4; left > 0; --left) edit(world);
      return Value();
    });
  }

  Status on_join(World& world, const UserId& /*user*/, bool /*is_new*/) const override {
    edit(world);
    return {};
  }

 private:
  void edit(World& world) const {
    std::mt19937_64& random = *random_;
    const Value& member = world.members().at(random() % world.members().size());
    const std::vector<Ref> roots{world.state(), world.player(member.as<std::string>()),
                                 world.chunk(scribbled_keys.at(random() % scribbled_keys.size()))};
    const std::size_t choice = random() % roots.size();
    const Ref& root = roots[choice];
    if (!root.exists() || random() % 16 == 0) {
      root.set(Map{{"a", world.random(0, 99)}});
    } else if (choice == 2 && random() % 8 == 0) {
      root.erase();
    } else {
      scribble(root, random);
    }
  }

  std::mt19937_64* random_;
};

}  // namespace

TEST_CASE("a snapshot and the patches after it equal the view") {
  std::mt19937_64 random(GENERATE(1U, 2U, 3U));
  const ScribbleGame game(random);
  WorldModel model;
  must(model.create(game, {.id = {"w"}}, 0, 7));
  std::map<UserId, Value> views;
  Value chunks = Map{{"chunks", Map{}}};

  for (Timestamp now = 1; now <= 600; ++now) {
    const UserId& user = scribblers.at(random() % scribblers.size());
    const bool joins = !model.is_member(user);
    const bool leaves = !joins && random() % 20 == 0;
    const auto act = [&] {
      if (joins) return model.join(game, user, "", now);
      return leaves ? model.leave(game, user, now) : model.command(game, user, "scribble", {}, now);
    };
    const Patch patch = must(act()).step.value_or(Step()).patch;
    REQUIRE(admits(patch, user) == joins);
    REQUIRE(touches_meta(patch) == (joins || leaves));
    if (leaves) views.erase(user);

    ViewChanges changes = view_changes(patch);
    for (auto& [viewer, view] : views) {
      testing::apply_json_patch(view, changes.common);
      testing::apply_json_patch(view, changes.players[viewer]);
      REQUIRE(view == must(model.view(viewer)));
    }
    for (const auto& [key, ops] : changes.chunks) testing::apply_json_patch(chunks, ops);
    REQUIRE(chunks["chunks"] == must(model.chunks(scribbled_keys)));
    if (joins) views[user] = must(model.view(user));
  }
}

TEST_CASE("the changes of a view hold nothing that is secret") {
  using Kind = PatchOp::Kind;
  const ViewChanges changes = view_changes({
      {Kind::replace, {"meta", "join_code"}, "SECRET"},
      {Kind::replace, {"clock", "random"}, 99},
      {Kind::add, {"loans", "ada"}, "SECRET"},
      {Kind::add, {"unheard_of"}, "SECRET"},
      {Kind::replace, {"players"}, Map{{"ada", "SECRET"}}},
      {Kind::add, {"players", "bob", "hand", std::size_t{0}}, "ace"},
      {Kind::remove, {"players", "cy"}, {}},
      {Kind::remove, {"state", "a/b"}, {}},
      {Kind::add, {"chunks", "1,2"}, Map{}},
  });
  CHECK(Value(changes.common) == json(R"([{"op": "remove", "path": "/state/a~1b"}])"));
  CHECK(Value(Map(changes.players.begin(), changes.players.end())) == json(R"({
    "bob": [{"op": "add", "path": "/player/hand/0", "value": "ace"}],
    "cy": [{"op": "replace", "path": "/player", "value": null}]})"));
  CHECK(Value(Map(changes.chunks.begin(), changes.chunks.end())) ==
        json(R"({"1,2": [{"op": "add", "path": "/chunks/1,2", "value": {}}]})"));
}

}  // namespace tenure::game
