#include "tests/game/puppet.hpp"

namespace tenure::game {
namespace {

using Catch::Contains;
using Loans = std::vector<Loan>;

Loan purse(const char* user, std::uint64_t number, int gold) {
  return {user, number, Map{{"gold", gold}}};
}

}  // namespace

TEST_CASE("a join waits for the loan only once every other check has passed") {
  StoredWorld stage(Save::player, {}, 1);
  const auto refusal = [&](const char* user) {
    return error_of(stage.model.join(stage.game, user, "", 100));
  };
  CHECK(refusal("ada").code == Code::unavailable);
  CHECK(refusal("ada").reason == "not_yet");
  stage.lend({"ada", 1});
  CHECK(stage.join("ada").value["is_new"] == true);
  CHECK(stage.join("ada").value["is_new"] == false);
  CHECK(refusal("bob").code == Code::world_full);

  WorldModel hidden;
  must(hidden.create(stage.game, {.id = {"h"}, .is_private = true}, 1, 1));
  CHECK(error_of(hidden.join(stage.game, "ada", "", 1)).code == Code::world_private);
}

TEST_CASE("a loan is the player until a leave or a recall gives it back without the session") {
  StoredWorld stage(Save::player);
  CHECK(error_of(stage.model.read_loan("ada")).reason == "not_yet");
  stage.lend(purse("ada", 7, 5));
  CHECK_FALSE(stage.lend(purse("ada", 7, 5)).step);
  stage.restart();
  CHECK(must(stage.model.read_loan("ada")) == json(R"({"data": {"gold": 5}})"));
  CHECK(stage.join("ada").value["is_new"] == false);
  must(stage.run([](World& world) {
    world.player("ada")["gold"].set(6);
    world.player("ada")["session"].set(Map{{"combo", 2}});
  }));
  stage.restart();
  CHECK(must(stage.model.view("ada"))["player"]["session"]["combo"] == 2);
  CHECK(must(stage.model.read_loan("ada")) == json(R"({"data": {"gold": 6}})"));

  stage.game.hook = [](World& world, const UserId& user) {
    world.player(user)["gold"].set(world.player(user)["session"]["combo"].integer() + 6);
    return Status();
  };
  CHECK_FALSE(stage.model.recall(&stage.game, "ada", 6, 100).step);
  const Outcome left = GENERATE(true, false)
                           ? stage.leave("ada")
                           : stage.keep(stage.model.recall(&stage.game, "ada", 7, 100));
  CHECK(left.step->command == "engine.leave");
  CHECK(left.returned == Loans{purse("ada", 7, 8)});
  CHECK(stage.model.tree()["players"] == Map{});
  CHECK(stage.model.recall(&stage.game, "ada", 7, 100).returned.empty());
  CHECK(error_of(stage.model.read_loan("ada")).reason == "not_yet");
}

TEST_CASE("a refused join gives its loan back untouched") {
  StoredWorld stage(Save::player, {}, 1);
  stage.game.hook = [](World& world, const UserId& user) -> Status {
    world.player(user)["gold"].set(0);
    if (user == "bob") return world.refuse("banned");
    return {};
  };
  for (const char* user : {"ada", "bob"}) stage.lend(purse(user, 1, 5));
  stage.lend({"cy", 2});
  const Outcome banned = stage.join("bob");
  CHECK(banned.refusal->reason == "banned");
  CHECK(banned.returned == Loans{purse("bob", 1, 5)});
  stage.join("ada");
  const Outcome full = stage.join("cy");
  CHECK(full.refusal->code == Code::world_full);
  CHECK(full.returned == Loans{{"cy", 2}});
  stage.restart();
  CHECK(stage.model.tree()["loans"] == json(R"({"ada": {"number": 1}})"));
}

TEST_CASE("a loan that a world cannot use goes straight back") {
  StoredWorld stage(Save::player);
  const Loan loan = purse("ada", 1, 5);
  const auto bounces = [&](WorldModel& model, const Game* game) {
    const Outcome outcome = model.accept_loan(game, loan, 100);
    return !outcome.step && outcome.returned == Loans{loan};
  };
  Puppet other(2, "other");
  other.set_save(Save::player);
  const Puppet unsaving;
  WorldModel unmade;
  CHECK(bounces(unmade, &stage.game));
  CHECK(bounces(stage.model, nullptr));
  CHECK(bounces(stage.model, &other));
  CHECK(bounces(stage.model, &unsaving));
  stage.keep(stage.model.close(100));
  CHECK(bounces(stage.model, &stage.game));
}

TEST_CASE("the loans of users who never join are bounded and the oldest goes back") {
  StoredWorld stage(Save::player);
  stage.lend({"ada", 1});
  stage.join("ada");
  for (std::size_t i = min_parked_loans; i > 0; --i, ++stage.now) {
    REQUIRE(stage.lend({std::to_string(i), 1}).returned.empty());
  }
  CHECK(stage.lend({"late", 1}).returned == Loans{{std::to_string(min_parked_loans), 1}});
  CHECK(stage.model.recall(&stage.game, "late", 1, stage.now).returned == Loans{{"late", 1}});
}

TEST_CASE("rules cannot make or remove a profile or change that of a non-member") {
  StoredWorld stage;
  stage.join("old");
  stage.leave("old");
  stage.game.set_save(Save::player);
  for (const char* user : {"ada", "bob"}) stage.lend(purse(user, 1, 5));
  stage.join("ada");
  const auto message = [&](const std::function<void(World&)>& body) {
    return error_of(stage.run(body)).message;
  };
  CHECK_THAT(message([](World& w) { w.player("bob").set(Map{}); }), Contains("has not joined"));
  CHECK_THAT(message([](World& w) { w.player("ada").erase(); }), Contains("cannot be removed"));
  CHECK_THAT(message([](World& w) { w.player("old")["x"].set(1); }), Contains("not a member"));
  CHECK_THAT(message([](World& w) { w.player("old").erase(); }), Contains("not a member"));

  if (GENERATE(true, false)) stage.game.set_save(Save::none);
  stage.game.hook = [](World& world, const UserId& user) {
    world.player(user).erase();
    return Status();
  };
  const Outcome left = stage.leave("ada");
  CHECK_THAT(left.hook_error->message, Contains("it is a profile"));
  CHECK(left.returned == Loans{purse("ada", 1, 5)});
}

TEST_CASE("a profile over a lowered size limit can still join") {
  StoredWorld stage(Save::player, {.state_bytes = 50});
  stage.lend({"ada", 1, Map{{"text", std::string(100, 'x')}}});
  CHECK_FALSE(stage.join("ada").refusal);
}

TEST_CASE("no loan is stranded when a game stops saving players or is gone") {
  StoredWorld stage(Save::player);
  for (const char* user : {"ada", "bob", "cy"}) stage.lend(purse(user, 1, 5));
  for (const char* user : {"ada", "cy"}) stage.join(user);
  stage.game.set_save(Save::none);
  stage.restart();
  const Outcome joined = stage.join("bob");
  CHECK(joined.value["is_new"] == true);
  CHECK(joined.returned == Loans{purse("bob", 1, 5)});
  CHECK(stage.leave("ada").returned == Loans{purse("ada", 1, 5)});
  CHECK(stage.model.recall(nullptr, "cy", 1, 100).returned == Loans{purse("cy", 1, 5)});
  CHECK(stage.model.tree()["loans"] == Map{});
  CHECK(stage.model.tree()["players"] == json(R"({"bob": {}})"));
}

TEST_CASE("a member from before players were saved gets the world's copy as their profile") {
  StoredWorld stage;
  stage.join("ada");
  must(stage.run([](World& world) { world.player("ada").set(Map{{"gold", 1}, {"session", 2}}); }));
  if (GENERATE(true, false)) stage.game.set_save(Save::player);
  stage.join("ada");
  CHECK(stage.model.tree()["players"]["ada"]["session"] == 2);
  CHECK(stage.leave("ada").returned.empty());
  CHECK(stage.model.tree()["players"]["ada"] == json(R"({"gold": 1})"));

  stage.game.set_save(Save::player);
  stage.lend({"ada", 3});
  CHECK(stage.join("ada").value["is_new"] == false);
  CHECK(stage.leave("ada").returned.at(0).data == json(R"({"gold": 1})"));
}

}  // namespace tenure::game
