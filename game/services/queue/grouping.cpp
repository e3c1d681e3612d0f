#include "game/services/queue/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <tuple>

#include "game/services/queue/search.hpp"

namespace tenure::game {
namespace {

// Groups that still take players. More than one, since a party may not fit the current one.
constexpr std::size_t most_open_groups = 4;
constexpr std::size_t least_cycles_of_incomplete = 2;

// How far apart ranks may be after so many cycles.
double window_after(const QueueRules& rules, std::size_t wait) {
  if (wait >= rules.priority_after) return std::numeric_limits<double>::infinity();
  return rules.rank_window + (rules.widen_by * static_cast<double>(wait));
}

// The largest go first, each into the first team with room, or with `evenly` into the weakest.
// Nothing if one is left over.
std::optional<std::vector<Waiter>> fill_teams(const QueueRules& rules,
                                              std::vector<const Waiter*> waiters, bool evenly) {
  std::ranges::sort(waiters, std::greater(), [](const Waiter* waiter) {
    return std::tuple(waiter->size(), waiter->total_rank,
                      std::string_view(waiter->tickets.front()->user));
  });
  const auto strength = [](const Waiter& team) { return std::pair(team.size(), team.total_rank); };
  std::vector<Waiter> teams(rules.size / rules.team_size);
  for (const Waiter* waiter : waiters) {
    Waiter* chosen = nullptr;
    for (Waiter& team : teams) {
      if (team.size() + waiter->size() > rules.team_size) continue;
      if (chosen == nullptr || (evenly && strength(team) < strength(*chosen))) chosen = &team;
    }
    if (chosen == nullptr) return std::nullopt;
    chosen->add(*waiter);
  }
  return teams;
}

struct FormingGroup {
  std::vector<const Waiter*> waiters;
  Waiter all;
  // Teams that are known to fit, for when `fill_teams` finds none.
  std::vector<Waiter> packed;

  void add(const Waiter& waiter) {
    waiters.push_back(&waiter);
    all.add(waiter);
  }

  bool has_room(const QueueRules& rules, const Waiter& waiter) const {
    if (all.size() + waiter.size() > rules.size) return false;
    // One player fits any gap.
    if (waiter.size() == 1) return true;
    std::vector<const Waiter*> parties{&waiter};
    std::ranges::copy_if(waiters, std::back_inserter(parties),
                         [](const Waiter* other) { return other->size() > 1; });
    return fill_teams(rules, std::move(parties), false).has_value();
  }

  bool is_near(const QueueRules& rules, const Waiter& waiter) const {
    const std::size_t wait = std::max(all.longest_wait, waiter.longest_wait);
    return std::abs(waiter.rank() - all.rank()) <= window_after(rules, wait);
  }

  TicketGroup finish(const QueueRules& rules) const {
    const bool has_waited = rules.allow_incomplete && all.longest_wait >= rules.max_wait &&
                            all.shortest_wait >= least_cycles_of_incomplete;
    TicketGroup group{.size = all.size(), .launches = all.size() == rules.size || has_waited};
    std::optional<std::vector<Waiter>> teams;
    if (group.launches && rules.team_size != 0) {
      teams = fill_teams(rules, waiters, true);
      if (!teams && !packed.empty()) teams = packed;
      if (!teams) teams = fill_teams(rules, waiters, false);
    }
    for (Waiter& team : std::move(teams).value_or(std::vector{all})) {
      if (team.size() > 0) group.teams.push_back(std::move(team.tickets));
    }
    return group;
  }
};

// Oldest first. A party that is not all there is a group of its own, which does not launch.
std::vector<Waiter> gather_waiters(const QueueRules& rules, std::vector<const Ticket*> tickets,
                                   Timestamp now, std::vector<TicketGroup>& groups) {
  std::ranges::sort(tickets, {},
                    [](const Ticket* ticket) { return std::tie(ticket->joined_at, ticket->user); });
  std::map<std::string_view, std::size_t> present;
  for (const Ticket* ticket : tickets) ++present[ticket->party];
  std::vector<Waiter> waiters;
  std::map<std::string_view, std::size_t> place_of_party;
  for (const Ticket* ticket : tickets) {
    const auto wait = static_cast<std::size_t>(std::max<Timestamp>(0, now - ticket->joined_at) /
                                               rules.cycle.count());
    const Waiter alone{{ticket}, ticket->rank, wait, wait};
    const auto party = place_of_party.find(ticket->party);
    if (party != place_of_party.end() && waiters[party->second].size() < rules.team_size) {
      waiters[party->second].add(alone);
      continue;
    }
    if (!ticket->party.empty()) place_of_party[ticket->party] = waiters.size();
    waiters.push_back(alone);
  }
  const auto is_short = [&](const Ticket* ticket) {
    return !ticket->party.empty() && present[ticket->party] < ticket->party_size;
  };
  for (Waiter& waiter : waiters) {
    waiter.is_taken = std::ranges::any_of(waiter.tickets, is_short);
    if (waiter.is_taken) groups.push_back({{waiter.tickets}, waiter.size()});
  }
  return waiters;
}

// Launches a group for each waiter that has one, the oldest first.
void search_groups(const QueueRules& rules, std::vector<Waiter>& waiters, std::size_t least_wait,
                   SearchBudget& budget, std::vector<TicketGroup>& groups) {
  GroupSearch search(rules, waiters, budget);
  for (Waiter& waiter : waiters) {
    if (waiter.is_taken || waiter.longest_wait < least_wait) continue;
    const auto teams = search.take_group(waiter, window_after(rules, waiter.longest_wait));
    if (!teams) continue;
    FormingGroup group;
    for (const std::vector<const Waiter*>& team : *teams) {
      group.packed.emplace_back();
      for (const Waiter* member : team) {
        group.add(*member);
        group.packed.back().add(*member);
      }
    }
    groups.push_back(group.finish(rules));
  }
}

// Puts everyone who is not taken in a group, in one pass by ascending rank.
std::vector<FormingGroup> group_by_rank(const QueueRules& rules,
                                        const std::vector<Waiter>& waiters) {
  std::vector<const Waiter*> order;
  for (const Waiter& waiter : waiters) {
    if (!waiter.is_taken) order.push_back(&waiter);
  }
  std::ranges::sort(order, {},
                    [](const Waiter* waiter) { return std::pair(waiter->rank(), waiter); });
  std::vector<FormingGroup> formed;
  // The newest first.
  std::list<FormingGroup> open;
  for (const Waiter* waiter : order) {
    auto group = std::ranges::find_if(open, [&](const FormingGroup& forming) {
      return forming.is_near(rules, *waiter) && forming.has_room(rules, *waiter);
    });
    if (group == open.end()) group = open.emplace(open.begin());
    group->add(*waiter);
    if (group->all.size() < rules.size) {
      if (open.size() <= most_open_groups) continue;
      group = std::prev(open.end());
    }
    formed.push_back(std::move(*group));
    open.erase(group);
  }
  std::ranges::move(open, std::back_inserter(formed));
  return formed;
}

}  // namespace

// The pass by rank is cheap and seats most. But it never takes a choice back, so a player can fill
// the gap that a party needed, and those that it leaves are searched.
std::vector<TicketGroup> group_tickets(const QueueRules& rules, std::vector<const Ticket*> tickets,
                                       Timestamp now) {
  std::vector<TicketGroup> groups;
  std::vector<Waiter> waiters = gather_waiters(rules, std::move(tickets), now, groups);
  // Each search has a half, so that a crowd with priority cannot use up the other's.
  SearchBudget first_half(max_search_steps / 2);
  search_groups(rules, waiters, rules.priority_after, first_half, groups);
  for (const FormingGroup& group : group_by_rank(rules, waiters)) {
    if (group.all.size() < rules.size) continue;
    for (const Waiter* member : group.waiters) waiters[member - waiters.data()].is_taken = true;
    groups.push_back(group.finish(rules));
  }
  SearchBudget second_half(max_search_steps / 2);
  search_groups(rules, waiters, 0, second_half, groups);
  for (const FormingGroup& group : group_by_rank(rules, waiters))
    groups.push_back(group.finish(rules));
  return groups;
}

}  // namespace tenure::game
