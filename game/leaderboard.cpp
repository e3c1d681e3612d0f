#include "game/leaderboard.hpp"

#include <algorithm>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

#include "wire/fields.hpp"

namespace tenure::game {

struct Leaderboard::Rows {
  struct Row {
    std::string name;
    std::int64_t value = 0;

    bool operator<(const Row& other) const {
      return std::tie(other.value, name) < std::tie(value, other.name);
    }
  };
  using ByName =
      boost::multi_index::ordered_unique<boost::multi_index::member<Row, std::string, &Row::name>>;
  using ByRank = boost::multi_index::ranked_unique<boost::multi_index::identity<Row>>;

  const auto& by_rank() const { return by_name.get<1>(); }

  boost::multi_index_container<Row, boost::multi_index::indexed_by<ByName, ByRank>> by_name;
};

Leaderboard::Leaderboard() : rows_(std::make_unique<Rows>()) {}

Leaderboard::~Leaderboard() = default;

std::int64_t Leaderboard::add(const std::string& name, std::int64_t amount) {
  using Range = std::numeric_limits<std::int64_t>;
  const auto row = rows_->by_name.find(name);
  if (row == rows_->by_name.end()) {
    rows_->by_name.insert({name, amount});
    return amount;
  }
  std::int64_t total = 0;
  if (__builtin_add_overflow(row->value, amount, &total)) {
    total = amount < 0 ? Range::min() : Range::max();
  }
  rows_->by_name.modify(row, [total](Rows::Row& changed) { changed.value = total; });
  return total;
}

bool Leaderboard::remove(const std::string& name) {
  return rows_->by_name.erase(name) != 0;
}

Result<Value> Leaderboard::top(const Value& request) const {
  Fields fields(request);
  const auto limit = static_cast<std::size_t>(std::clamp<double>(
      fields.optional_number("limit").value_or(max_top_entries), 1, max_top_entries));
  if (const Status read = fields.status(); !read) return read.error();
  Array entries;
  for (const Rows::Row& row : rows_->by_rank()) {
    if (entries.size() == limit) break;
    entries.emplace_back(
        Map{{"rank", entries.size() + 1}, {"user", row.name}, {"value", row.value}});
  }
  return Map{{"entries", std::move(entries)}};
}

Value Leaderboard::rank(const UserId& user) const {
  Map result{{"user", user}, {"total", rows_->by_name.size()}};
  if (const auto row = rows_->by_name.find(user); row != rows_->by_name.end()) {
    result.emplace("rank", rows_->by_rank().rank(rows_->by_name.project<1>(row)) + 1);
    result.emplace("value", row->value);
  }
  return result;
}

Map Leaderboard::totals() const {
  Map totals;
  for (const Rows::Row& row : rows_->by_name) totals.emplace(row.name, row.value);
  return totals;
}

Map Leaderboard::totals_after(const std::string& name, std::size_t limit) const {
  Map totals;
  for (auto row = rows_->by_name.upper_bound(name);
       row != rows_->by_name.end() && totals.size() < limit; ++row) {
    totals.emplace(row->name, row->value);
  }
  return totals;
}

}  // namespace tenure::game
