#include "actors/kinds/world/tombstone.hpp"

#include <algorithm>
#include <array>

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/world/creation.hpp"

namespace tenure::actors {
namespace {

constexpr std::string_view tombstone_row = "deleted";
constexpr std::array kinds_beside_world{ActorKind::presence, ActorKind::chat, ActorKind::feed,
                                        ActorKind::leaderboard};
constexpr Timestamp shortest_burial_wait = 5;
constexpr Timestamp longest_burial_wait = 500;

class TombstoneKind final : public Kind {
 public:
  TombstoneKind(std::unique_ptr<Kind> nothing, std::string world, std::shared_ptr<Roster> roster,
                OwnRows& rows)
      : nothing_(std::move(nothing)),
        world_(std::move(world)),
        roster_(std::move(roster)),
        rows_(&rows) {}

  Traits traits() const override { return nothing_->traits(); }
  Status restore(std::string_view /*part*/, std::string_view /*bytes*/) override { return {}; }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == "admin.delete") return Map{{"world", world_}};
    if (!creates_world(call.op) && call.op != calls::await_deletion) {
      return nothing_->handle(call, effects);
    }
    return Error{Code::unavailable,
                 "the world " + quote(world_) + " is still being deleted; try again",
                 std::string(not_yet)};
  }

  // Loans that were on their way go back.
  Status receive(const Letter& letter, Effects& effects) override {
    return nothing_->receive(letter, effects);
  }

  std::optional<Timestamp> alarm() const override { return due_; }

  // Each stage waits until the one before has settled. A new owner starts again from the first.
  void on_alarm(Effects& effects) override {
    wait_ = std::min(2 * wait_, longest_burial_wait);
    if (rows_->is_settled()) {
      advance(effects);
      wait_ = shortest_burial_wait;
    }
    due_ = effects.now + wait_;
  }

 private:
  enum class Stage { mark_awards, erase_beside, mark_erasures, finish };

  void advance(Effects& effects) {
    if (stage_ == Stage::finish) {
      effects.erase = true;
      return;
    }
    if (stage_ == Stage::erase_beside) {
      for (ActorId& actor : actors_beside(world_, *roster_, *rows_)) {
        effects.letters.push_back({std::move(actor), std::string(erase_op)});
      }
    } else {
      // Once the store shows this commit, it shows what the letters so far did in this shard.
      effects.rows.set(Table::extra, tombstone_row, "");
    }
    stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
  }

  // Answers as for a world that does not exist.
  std::unique_ptr<Kind> nothing_;
  std::string world_;
  std::shared_ptr<Roster> roster_;
  OwnRows* rows_;
  Stage stage_ = Stage::mark_awards;
  Timestamp due_ = 0;
  Timestamp wait_ = shortest_burial_wait;
};

}  // namespace

bool lives_beside_world(const ActorId& actor) {
  // A global board's partition may look like a world's id.
  const bool is_global = actor.kind == ActorKind::leaderboard && BoardName(actor).scope != "world";
  return !is_global && std::ranges::count(kinds_beside_world, actor.kind) > 0;
}

std::vector<ActorId> actors_beside(const std::string& world, const Roster& roster,
                                   const OwnRows& rows) {
  // Those in memory first: an actor leaves it only once the store shows its commits.
  const std::vector<storage::ActorKey> holders = roster.holders();
  std::set<storage::ActorKey> keys(holders.begin(), holders.end());
  for (const ActorKind kind : kinds_beside_world) {
    const std::vector<storage::ActorKey> stored = rows.neighbours(ActorId{kind, world}.key());
    keys.insert(stored.begin(), stored.end());
  }
  std::vector<ActorId> actors;
  for (const storage::ActorKey& key : keys) {
    ActorId actor = ActorId::from_key(key);
    if (lives_beside_world(actor)) actors.push_back(std::move(actor));
  }
  return actors;
}

void bury_world(Effects& effects) {
  effects.erase = true;
  effects.rows.set(Table::extra, tombstone_row, "");
}

Effects remains_of_world(const std::string& world, const std::vector<std::string>& games) {
  Effects effects;
  bury_world(effects);
  const Map listing{{"meta", Map{{"world", world}, {"status", "closed"}}}};
  for (const std::string& game : games) {
    effects.letters.push_back({lobby_actor(game), std::string(letters::listing), listing});
  }
  return effects;
}

Result<std::unique_ptr<Kind>> unless_buried(std::unique_ptr<Kind> kind, const std::string& world,
                                            std::shared_ptr<Roster> roster, OwnRows& rows) {
  const Result<std::optional<std::string>> row = rows.get(Table::extra, tombstone_row);
  if (!row) return row.error();
  if (!*row) return kind;
  return std::make_unique<TombstoneKind>(std::move(kind), world, std::move(roster), rows);
}

}  // namespace tenure::actors
