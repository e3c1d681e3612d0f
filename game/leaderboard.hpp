// Leaderboard: named totals in order of rank, for one thread at a time. A board's names are users.
// A profile keeps its stats in one too.
#pragma once

#include <memory>

#include "wire/error.hpp"
#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

inline constexpr std::size_t max_top_entries = 100;

class Leaderboard {
 public:
  Leaderboard();
  ~Leaderboard();

  // Gives the new total, which starts from 0 and stops at either end of 64 bits.
  // Takes logarithmic time, as does `rank`.
  std::int64_t add(const std::string& name, std::int64_t amount);
  // Returns whether it had a row.
  bool remove(const std::string& name);

  // {entries: [{rank, user, value}]}, highest first and then by name, up to the request's `limit`.
  Result<Value> top(const Value& request) const;
  // {user, total}, with `rank` and `value` if the user has a row.
  Value rank(const UserId& user) const;
  // Every total, by name.
  Map totals() const;
  // The first `limit` of those whose names sort after `name`.
  Map totals_after(const std::string& name, std::size_t limit) const;

 private:
  struct Rows;

  std::unique_ptr<Rows> rows_;
};

}  // namespace tenure::game
