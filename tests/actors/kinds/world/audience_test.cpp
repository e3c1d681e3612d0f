#include "actors/kinds/world/views/audience.hpp"

#include "actors/kinds/world/views/reader.hpp"
#include "tests/actors/durable/no_rows.hpp"
#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

using Lines = std::vector<std::string>;
using Topic = Interest::Topic;

// "patch to 1 2 more": a frame's event or name, its subscribers, and whether the step goes on.
Lines frames_in_words(const std::vector<Notice>& notices) {
  Lines lines;
  for (const Notice& notice : notices) {
    const Value body(notice.body);
    std::string line = body["name"].is_null() ? notice.event : body["name"].as<std::string>();
    line += " to";
    for (const SubscriberId id : notice.to) line += " " + std::to_string(id.value);
    if (notice.event != "closed") CHECK(notice.cursor.has_value() == body["more"].is_null());
    lines.push_back(body["more"].is_null() ? line : line + " more");
  }
  return lines;
}

Lines published(const Audience& audience, const game::Step& step) {
  std::vector<Notice> notices;
  audience.publish(step, Seq{5}, notices);
  return frames_in_words(notices);
}

PatchOp write_at(Path path) {
  return {PatchOp::Kind::add, std::move(path), 1};
}

class Announcer : public game::Game {
 public:
  Announcer() : Game("announcer") {
    add_command("announce", [](game::World& world, const UserId&, const Value& input) {
      world.state()["last"].set(input);
      world.emit("first", {});
      world.emit("second", {});
      return Value();
    });
  }
};

// A log that has lost the steps before `oldest`.
struct KeptSteps : NoRows {
  Result<std::vector<std::pair<Seq, std::string>>> events(Seq first, Seq end,
                                                          std::size_t /*max_bytes*/) override {
    std::vector<std::pair<Seq, std::string>> found;
    for (Seq seq = std::max(first, oldest); seq < end; seq = seq.next()) {
      found.emplace_back(seq, pack(steps.at(seq.value).step.value_or(game::Step())));
    }
    return found;
  }

  std::vector<game::Outcome> steps;
  Seq oldest;
};

}  // namespace

TEST_CASE("viewers share each frame that is the same for them") {
  Audience audience;
  std::uint64_t id = 0;
  for (const char* user : {"ada", "bob", "bob", "cy"}) audience.add({++id}, {Topic::view, user});
  audience.add({++id}, {Topic::meta, "cy"});

  CHECK(published(audience, {.patch = {write_at({"clock", "random"})}}).empty());
  CHECK(published(audience, {.patch = {write_at({"state", "a"})}}) == Lines{"patch to 1 2 3 4"});
  CHECK(published(audience, {.patch = {write_at({"players", "bob", "a"})}}) ==
        Lines{"patch to 2 3"});
  const game::Step mixed{.patch = {write_at({"state", "a"}), write_at({"players", "ada", "a"})},
                         .events = {{"all"}, {"aside", {}, std::vector<UserId>{"cy", "absent"}}}};
  CHECK(published(audience, mixed) == Lines{"patch to 2 3 4 more", "patch to 1 more",
                                            "all to 4 more", "all to 1 2 3", "aside to 4"});

  Effects effects;
  audience.expel("cy", effects);
  audience.remove({2});
  CHECK(frames_in_words(effects.notices) == Lines{"closed to 4 5"});
  CHECK(published(audience, mixed) == Lines{"patch to 3 more", "patch to 1 more", "all to 1 3"});
}

TEST_CASE("a step gives each subscriber to its chunks one frame") {
  Audience audience;
  audience.add({1}, {Topic::chunks, "ada", true, {"0,0", "1,0"}});
  audience.add({2}, {Topic::chunks, "bob", true, {"1,0", "5,5"}});
  audience.add({3}, {Topic::chunks, "bob", false, {"1,0"}});
  audience.add({4}, {Topic::chunks, "cy", true, {"5,5"}});
  game::Step step{.patch = {write_at({"chunks", "0,0", "a"}), write_at({"chunks", "1,0", "a"})}};
  CHECK(published(audience, step) == Lines{"patch to 1", "patch to 2 3"});

  Effects effects;
  for (const char* user : {"ada", "bob", "cy"}) audience.expel(user, effects);
  step.drops_chunks = true;
  CHECK(published(audience, step) == Lines{"snapshot to 3"});
}

TEST_CASE("one user has a bounded number of subscriptions to a world") {
  Audience audience;
  for (std::uint64_t id = 0; id < max_world_subscriptions_per_user; ++id) {
    audience.add({id}, {Topic::view, "ada"});
  }
  CHECK(error_of(audience.check_room("ada")).code == Code::overloaded);
  CHECK(audience.check_room("bob").ok());
  audience.remove({0});
  CHECK(audience.check_room("ada").ok());
}

TEST_CASE("a renewal goes on after the last frame that was passed on") {
  const game::GamePtr announcer = std::make_shared<Announcer>();
  const game::Game& game = *announcer;
  game::WorldModel model;
  KeptSteps log;
  log.steps = {must(model.create(game, {.id = {"w"}}, 0, 7)), must(model.join(game, "ada", "", 0)),
               must(model.command(game, "ada", "announce", 1, 0))};
  const auto resumed = [&](std::string_view input) {
    Audience audience;
    Effects effects(Occasion{.seq = Seq{3}, .subscriber = SubscriberId{1}});
    Views views(model, audience);
    must(WorldReader(model, audience, views, log, [&] { return Result<game::GamePtr>(announcer); })
             .subscribe({.op = "world.subscribe", .user = "ada", .input = json(input)},
                        Interest::Topic::view, effects));
    return frames_in_words(effects.notices);
  };
  CHECK(resumed(R"({"since": 2})").empty());
  CHECK(resumed(R"({"since": 1})") == Lines{"patch to 1 more", "first to 1 more", "second to 1"});
  CHECK(resumed(R"({"since": 1, "passed": 2})") == Lines{"second to 1"});
  CHECK(resumed(R"({"since": 0})") == Lines{"snapshot to 1"});
  log.oldest = Seq{3};
  CHECK(resumed(R"({"since": 1, "passed": 2})") == Lines{"snapshot to 1"});
}

}  // namespace tenure::actors
