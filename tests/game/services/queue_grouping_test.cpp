#include "game/services/queue/grouping.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "tests/support/printing.hpp"

namespace tenure::game {
namespace {

struct WaitingParty {
  std::size_t size = 1;
  double rank = 0;
  std::size_t wait = 0;
};

// One cycle over some parties, which arrive in the order given among those of one wait.
struct PartyQueue {
  // Gives the parties of each group that launches, after checking what holds for any grouping.
  std::vector<std::set<std::size_t>> launches() const {
    constexpr Timestamp now = 1'000'000;
    std::deque<Ticket> tickets;
    std::vector<const Ticket*> all;
    for (std::size_t number = 0; number < parties.size(); ++number) {
      const WaitingParty& party = parties[number];
      for (std::size_t member = 0; member < party.size; ++member) {
        all.push_back(&tickets.emplace_back(
            Ticket{.user = std::to_string(1'000'000 + all.size()),
                   .rank = party.rank,
                   .joined_at = now - (static_cast<Timestamp>(party.wait) * rules.cycle.count()),
                   .party = std::to_string(number)}));
      }
    }
    std::vector<std::set<std::size_t>> launched;
    std::multiset<const Ticket*> placed;
    for (const TicketGroup& group : group_tickets(rules, all, now)) {
      if (group.launches) launched.push_back(parties_of_full(group));
      for (const auto& team : group.teams) placed.insert(team.begin(), team.end());
    }
    REQUIRE(placed == std::multiset(all.begin(), all.end()));
    return launched;
  }

  std::set<std::size_t> parties_of_full(const TicketGroup& group) const {
    REQUIRE(group.teams.size() == rules.size / rules.team_size);
    std::set<std::size_t> numbers;
    for (const auto& team : group.teams) {
      std::map<std::size_t, std::size_t> members;
      for (const Ticket* ticket : team) ++members[std::stoul(ticket->party)];
      REQUIRE(team.size() == rules.team_size);
      for (const auto& [number, count] : members) {
        REQUIRE(count == parties[number].size);
        numbers.insert(number);
      }
    }
    return numbers;
  }

  double window_of(const std::set<std::size_t>& group) const {
    std::size_t wait = 0;
    for (const std::size_t number : group) wait = std::max(wait, parties[number].wait);
    if (wait >= rules.priority_after) return max_rank;
    return rules.rank_window + (rules.widen_by * static_cast<double>(wait));
  }

  std::vector<double> ranks_of(const std::set<std::size_t>& group) const {
    std::vector<double> ranks;
    ranks.reserve(group.size());
    for (const std::size_t number : group) ranks.push_back(parties[number].rank);
    std::ranges::sort(ranks);
    return ranks;
  }

  // Tries each party from `next` on in each team, and in none.
  bool has_group(const std::set<std::size_t>& gone, std::size_t next,
                 std::vector<std::size_t>& seated, std::set<std::size_t>& group) const {
    if (std::ranges::count(seated, rules.team_size) == std::ssize(seated)) {
      const std::vector<double> ranks = ranks_of(group);
      return ranks.back() - ranks.front() <= window_of(group);
    }
    if (next == parties.size()) return false;
    for (std::size_t& team : seated) {
      if (gone.contains(next) || team + parties[next].size > rules.team_size) continue;
      team += parties[next].size;
      group.insert(next);
      if (has_group(gone, next + 1, seated, group)) return true;
      group.erase(next);
      team -= parties[next].size;
      // Empty teams are alike.
      if (team == 0) break;
    }
    return has_group(gone, next + 1, seated, group);
  }

  bool has_group(const std::set<std::size_t>& gone) const {
    std::vector<std::size_t> seated(rules.size / rules.team_size);
    std::set<std::size_t> group;
    return has_group(gone, 0, seated, group);
  }

  QueueRules rules{.size = 4, .team_size = 2};
  std::vector<WaitingParty> parties;
};

using Launches = std::vector<std::set<std::size_t>>;

}  // namespace

TEST_CASE_METHOD(PartyQueue, "two pairs are seated although one player came between them") {
  const std::size_t wait = GENERATE(0, 10);
  parties = {{2, 0, wait}, {1, 0, wait}, {2, 0, wait}};
  CHECK(launches() == Launches{{0, 2}});
}

TEST_CASE_METHOD(PartyQueue, "teams are found that placing the largest first would miss") {
  rules = {.size = 14, .team_size = 7};
  parties = {{3}, {3}, {2}, {2}, {2}, {2}};
  CHECK(launches() == Launches{{0, 1, 2, 3, 4, 5}});
}

TEST_CASE_METHOD(PartyQueue, "a waiter with priority gets the closest group that has it") {
  parties = {{1, 500, 12}, {2, 490}, {2, 505}, {1, 0}, {1, 900}};
  CHECK(launches() == Launches{{0, 2, 4}});
}

TEST_CASE_METHOD(PartyQueue, "no group is left that brute force finds") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  int launched = 0;
  for (int round = 0; round < 700; ++round) {
    const std::size_t team_size = 1 + (random() % 7);
    rules = {.size = team_size * (1 + (random() % 3)), .team_size = team_size, .widen_by = 3};
    const unsigned ranks = std::array{1U, 15U, 60U}.at(random() % 3);
    const unsigned waits = std::array{1U, 5U, 12U}.at(random() % 3);
    parties.resize(1 + (random() % 10));
    for (WaitingParty& party : parties) {
      party = {1 + (random() % team_size), static_cast<double>(random() % ranks), random() % waits};
    }
    CAPTURE(round);
    std::set<std::size_t> gone;
    for (const std::set<std::size_t>& group : launches()) {
      const std::vector<double> sorted = ranks_of(group);
      for (std::size_t at = 1; at < sorted.size(); ++at)
        REQUIRE(sorted[at] - sorted[at - 1] <= window_of(group));
      gone.insert(group.begin(), group.end());
      ++launched;
    }
    REQUIRE(!has_group(gone));
  }
  CHECK(launched > 300);
}

TEST_CASE_METHOD(PartyQueue, "the one group of a full queue is found") {
  // Pairs alone never fill teams of five.
  rules = {.size = 10, .team_size = 5};
  const std::size_t wait = GENERATE(0, 10);
  for (int number = 0; number < 9'990; ++number) parties.push_back({2, number % 100 * 1.0, wait});
  parties.push_back({3, 20, wait});
  parties.push_back({3, 29, wait});
  CHECK(launches().size() == 1);
}

TEST_CASE_METHOD(PartyQueue, "sizes that are hard to pack use bounded work and block no group") {
  // Even sizes never fill an odd team, and there are very many ways to try.
  rules = {.size = 254, .team_size = 127};
  for (std::size_t number = 0; number < 300; ++number) parties.push_back({2 + (number % 40 * 2)});
  CHECK(launches().empty());
  parties.push_back({127, 1000});
  parties.push_back({127, 1000});
  CHECK(launches() == Launches{{300, 301}});
}

}  // namespace tenure::game
