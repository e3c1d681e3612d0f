// admin.export_user and admin.delete_user.
#include "actors/addresses.hpp"
#include "actors/gateway/job.hpp"
#include "game/tree.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t most_user_export_bytes = std::size_t{16} << 20;

class UserJob : public Job {
 public:
  using Job::Job;

 protected:
  Map filter() const { return {{"game", client().input["game"]}}; }

  // Calls `found` with each actor of any shard that may hold data of the user.
  void search(const std::function<void(const ActorId&)>& found) {
    user = client().actor.partition;
    const std::size_t shards = config().cluster.shards;
    std::vector<ActorId> searchers;
    for (ShardId shard; shard.value < shards; shard = shard.next()) {
      ask({searchers.emplace_back(search_actor(shard, shards)), calls::mark, {}, true});
    }
    for (ActorId& searcher : searchers) {
      ask({std::move(searcher), calls::find_user, filter(), false, [found](const Value& result) {
             for (const Value& key : result["actors"].as<Array>()) {
               found(ActorId::from_key(key.as<Binary>().bytes));
             }
           }});
    }
  }
};

class UserExport final : public UserJob {
 public:
  using UserJob::UserJob;

 private:
  void begin() override {
    search([this](const ActorId& actor) { read(actor); });
  }

  void read(const ActorId& actor) {
    const auto then = [this, actor](Value held) {
      if (actor.kind == ActorKind::leaderboard) return take_total(actor, held["value"]);
      if (held.as<Map>().empty()) return;
      if (actor.kind == ActorKind::world) return add(worlds_, std::move(held));
      take_profile(actor.name, held);
    };
    ask({actor, calls::export_user, filter(), false, then, Code::world_not_found});
  }

  void take_total(const ActorId& board, const Value& total) {
    if (total.is_null()) return;
    const BoardName name(board);
    Map row{{"game", name.game}, {"stat", name.stat}, {"scope", name.scope}, {"value", total}};
    if (name.scope == "world") row.emplace("world", board.partition);
    add(boards_, std::move(row));
  }

  void take_profile(const std::string& game, const Value& held) {
    const auto keep = [this, game, stats = held["stats"]](const Value& holder) {
      add(profiles_, Map{{"game", game}, {"data", holder["data"]}, {"stats", stats}});
    };
    const auto* world = held["lent_to"].get_if<std::string>();
    world == nullptr ? keep(held)
                     : ask_first({world_actor(*world), calls::read_loan, {}, false, keep});
  }

  void add(Array& list, Value item) {
    bytes_ += game::weight_of(list.emplace_back(std::move(item)));
    if (bytes_ <= most_user_export_bytes) return;
    fail({Code::too_large, "the data of " + quote(user) +
                               R"( weighs more than 16 MiB; export one "game" at a time)"});
  }

  Value result() override {
    Map all{{"user", user}};
    all.emplace("profiles", std::move(profiles_));
    all.emplace("worlds", std::move(worlds_));
    all.emplace("boards", std::move(boards_));
    return all;
  }

  Array profiles_;
  Array worlds_;
  Array boards_;
  std::size_t bytes_ = 0;
};

class UserDeletion final : public UserJob {
 public:
  using UserJob::UserJob;

 private:
  // Leaving returns profiles and may award points, so those are looked for afterwards.
  void begin() override {
    perseveres = true;
    search([this](const ActorId& actor) {
      if (actor.kind == ActorKind::world) clear_world(actor);
    });
    afterwards([this] {
      search([this](const ActorId& actor) {
        if (actor.kind != ActorKind::world) forget(actor);
      });
    });
  }

  void clear_world(const ActorId& world) {
    const auto then = [this, world](const Value& held) {
      if (held.as<Map>().empty()) return;
      ++worlds_;
      ask_first({world, calls::forget_user, {}, true, {}, Code::world_not_found});
      if (held["member"] == Value(true))
        ask_first({world, "world.leave", {}, true, {}, Code::world_not_found});
    };
    ask({world, calls::export_user, filter(), false, then, Code::world_not_found});
  }

  void forget(const ActorId& actor) {
    std::size_t* count = actor.kind == ActorKind::profile ? &profiles_ : &boards_;
    ask({actor, calls::forget_user, {}, true, [count](const Value& result) {
           *count += result["erased"] == Value(true) ? 1 : 0;
         }});
  }

  Value result() override {
    return Map{{"user", user}, {"worlds", worlds_}, {"profiles", profiles_}, {"boards", boards_}};
  }

  std::size_t worlds_ = 0;
  std::size_t profiles_ = 0;
  std::size_t boards_ = 0;
};

}  // namespace

std::shared_ptr<Job> make_user_job(const JobSetting& setting, Call call, Relay::Done done) {
  if (call.writes) return std::make_shared<UserDeletion>(setting, std::move(call), std::move(done));
  return std::make_shared<UserExport>(setting, std::move(call), std::move(done));
}

}  // namespace tenure::actors
