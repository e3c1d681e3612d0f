// WorldFailures: one world's failed work, which waits in its rows until an admin retries or
// discards it. So it moves between the world's state and here in one commit. For the world's actor.
#pragma once

#include "actors/runtime/kind.hpp"
#include "game/step.hpp"

namespace tenure::actors {

// "world/number", as admins see it.
struct FailureId {
  std::string world;
  std::uint64_t number = 0;

  static std::optional<FailureId> parse(std::string_view text);
  std::string text() const { return world + "/" + std::to_string(number); }
};

class WorldFailures {
 public:
  struct Entry {
    game::Failure failure;
    // The world's at that time. Empty if it was gone.
    std::string game;
    Timestamp at = 0;
    std::uint64_t times = 1;

    static auto fields(auto& self) {
      return std::tie(self.failure, self.game, self.at, self.times);
    }
  };

  // Both must outlive it.
  WorldFailures(const std::string& world, OwnRows& rows) : world_(&world), rows_(&rows) {}

  Status load();
  // Of the webhook's posts, and of all others.
  std::size_t post_bytes() const { return totals_.post_bytes; }
  std::size_t bytes() const { return totals_.bytes; }

  void add(game::Failure failure, const std::string& game, Effects& effects);
  // `bad_request` if there is none.
  Result<Entry> find(std::uint64_t number) const;
  void remove(std::uint64_t number, const Entry& entry, Effects& effects);
  // As `calls::list_failures`.
  Result<Value> list(const Value& request) const;
  // Those of one user's leaves and players. `game` is null for any.
  Array list_of(const UserId& user, const Value& game) const;
  void forget(const UserId& user, const Value& game, Effects& effects);

 private:
  struct Totals {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    // Of the newest. No number is used twice, so a retry that is sent again finds nothing.
    std::uint64_t last = 0;
    std::uint64_t post_bytes = 0;

    static auto fields(auto& self) {
      return std::tie(self.count, self.bytes, self.last, self.post_bytes);
    }
  };

  std::map<std::uint64_t, Entry> entries_of(const UserId& user, const Value& game) const;
  std::uint64_t& bytes_for(const Entry& entry);
  void save_totals(Effects& effects);

  const std::string* world_;
  OwnRows* rows_;
  Totals totals_;
  // What this activation has told the index.
  bool is_indexed_ = false;
};

}  // namespace tenure::actors
