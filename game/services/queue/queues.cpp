#include "game/services/queue/queues.hpp"

#include <algorithm>
#include <cmath>

#include "game/text/names.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Result<std::string> requested_queue(const ConnectionRules& rules, const Value& request) {
  Fields fields(request);
  const std::optional<std::string> name = fields.optional_id("queue", max_name_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  if (name && rules.queues.contains(*name)) return *name;
  if (!name && rules.queues.size() == 1) return rules.queues.begin()->first;
  std::vector<std::string> names;
  names.reserve(rules.queues.size());
  for (const auto& [known, queue] : rules.queues) names.push_back(known);
  return Error{Code::bad_request,
               R"("queue" must name one of the game's queues; it has )" + list_names(names)};
}

Result<Ticket> requested_ticket(const std::string& name, const QueueRules& rules,
                                const TicketRequest& request) {
  Fields fields(request.fields);
  const std::optional<double> given = fields.optional_number("rank");
  if (given && !rules.client_rank && !request.admin) {
    fields.reject("rank", "is the server's to set in this queue; leave it out", Code::forbidden);
  }
  if (given && std::abs(*given) > max_rank) fields.reject("rank", "must be from -1e15 to 1e15");
  const double earned = request.stats[rules.rank_stat].number().value_or(0);
  Ticket ticket{.user = request.user,
                .queue = name,
                .rank = given.value_or(rules.base_rank + earned),
                .party = fields.optional_id("party", max_name_bytes).value_or(""),
                .needed = rules.size};
  if (!ticket.party.empty() && rules.team_size == 0) {
    fields.reject("party", "needs a queue with teams; leave it out");
  }
  if (ticket.party.empty() && fields.has("party_size")) {
    fields.reject("party_size", R"(goes only with "party")");
  }
  ticket.party_size = static_cast<std::size_t>(
      fields.optional_integer("party_size", 1, static_cast<std::int64_t>(rules.team_size))
          .value_or(1));
  if (const Status read = fields.status(); !read) return read.error();
  return ticket;
}

bool has_lapsed(const Ticket& ticket, Timestamp now) {
  return ticket.seat_expires_at && *ticket.seat_expires_at <= now;
}

}  // namespace

Status Queues::join(const ConnectionRules& rules, const TicketRequest& request, Timestamp now) {
  const Result<std::string> name = requested_queue(rules, request.fields);
  if (!name) return name.error();
  const QueueRules& queue = rules.queues.at(*name);
  Result<Ticket> ticket = requested_ticket(*name, queue, request);
  if (!ticket) return ticket.error();
  if (entries_.size() >= max_tickets && !entries_.contains(request.user)) {
    return Error{Code::overloaded, "this game's queues hold " + std::to_string(max_tickets) +
                                       " tickets; try again later"};
  }
  Entry& entry = entries_[request.user];
  const Ticket& old = entry.ticket;
  if (!old.world.empty() && !has_lapsed(old, now)) return {};
  const bool keeps_place = old.world.empty() && old.queue == *name;
  ticket->joined_at = keeps_place ? old.joined_at : now;
  if (!keeps_place) {
    entry.group_size = 1;
    changes_.told.insert(request.user);
  }
  entry.ticket = *std::move(ticket);
  entry.is_present = true;
  entry.forgotten_at = now + unattended_ticket_lifetime.count();
  store(entry.ticket);
  // The earlier of the two, also when the clock has gone back.
  const Timestamp due = now + queue.cycle.count();
  Timestamp& cycle = cycles_.try_emplace(*name, due).first->second;
  cycle = std::min(cycle, due);
  return {};
}

void Queues::leave(const UserId& user) {
  if (entries_.contains(user)) end(user, Code::not_member);
}

Result<Value> Queues::read(const UserId& user, Timestamp now) {
  const auto found = entries_.find(user);
  if (found == entries_.end()) {
    return Error{Code::not_member, quote(user) + " has no ticket; send queue.join first"};
  }
  found->second.is_present = true;
  found->second.forgotten_at = now + unattended_ticket_lifetime.count();
  return show(user);
}

Value Queues::show(const UserId& user) const {
  const Entry& entry = entries_.at(user);
  const Ticket& ticket = entry.ticket;
  Map shown{{"queue", ticket.queue},
            {"rank", ticket.rank},
            {"joined_at", ticket.joined_at},
            {"group", Map{{"size", entry.group_size}, {"needed", ticket.needed}}}};
  if (ticket.seat_expires_at) {
    shown.emplace("seat", Map{{"world", ticket.world},
                              {"team", ticket.team != 0 ? Value(ticket.team) : Value()},
                              {"expires_at", *ticket.seat_expires_at}});
  }
  return shown;
}

void Queues::set_subscribed(const UserId& user, bool subscribed) {
  const auto found = entries_.find(user);
  if (found == entries_.end()) return;
  found->second.is_subscribed = found->second.is_present = subscribed;
  found->second.forgotten_at.reset();
}

void Queues::launched(const std::string& world, const std::vector<UserId>& users,
                      Timestamp expires_at, std::optional<Code> failure) {
  for (const UserId& user : users) {
    const auto found = entries_.find(user);
    if (found == entries_.end() || found->second.ticket.world != world) continue;
    if (failure) {
      end(user, *failure);
      continue;
    }
    found->second.ticket.seat_expires_at = expires_at;
    store(found->second.ticket);
    changes_.told.insert(user);
  }
}

void Queues::seated(const UserId& user, const std::string& world) {
  const auto found = entries_.find(user);
  if (found != entries_.end() && found->second.ticket.world == world) end(user, Code::not_member);
}

std::optional<Timestamp> Queues::next_cycle() const {
  std::optional<Timestamp> next;
  for (const auto& [name, due] : cycles_) next = std::min(next.value_or(due), due);
  return next;
}

void Queues::run_cycles(const ConnectionRules& rules, Timestamp now,
                        const std::function<std::string()>& name_world) {
  std::vector<std::string> due;
  for (const auto& [name, time] : cycles_) {
    if (time <= now) due.push_back(name);
  }
  for (const std::string& name : due) {
    const auto queue = rules.queues.find(name);
    run_cycle(name, queue != rules.queues.end() ? &queue->second : nullptr, now, name_world);
  }
}

// `rules` is null if a new version of the game has no such queue.
void Queues::run_cycle(const std::string& name, const QueueRules* rules, Timestamp now,
                       const std::function<std::string()>& name_world) {
  std::vector<const Ticket*> waiting;
  std::vector<UserId> expired;
  cycles_.erase(name);
  const Timestamp next = now + (rules != nullptr ? rules->cycle : QueueRules().cycle).count();
  for (auto& [user, entry] : entries_) {
    if (entry.ticket.queue != name) continue;
    if (!entry.forgotten_at) entry.forgotten_at = now + unattended_ticket_lifetime.count();
    const bool waits = entry.ticket.world.empty();
    const bool is_abandoned = !entry.is_subscribed && *entry.forgotten_at <= now;
    if (waits ? rules == nullptr || is_abandoned : has_lapsed(entry.ticket, now)) {
      expired.push_back(user);
      continue;
    }
    cycles_[name] = next;
    if (waits && entry.is_present) waiting.push_back(&entry.ticket);
  }
  for (const UserId& user : expired) end(user, Code::session_expired);
  if (rules == nullptr) return;
  for (const TicketGroup& group : group_tickets(*rules, std::move(waiting), now)) {
    for (const auto& team : group.teams) {
      for (const Ticket* ticket : team) {
        std::size_t& size = entries_.at(ticket->user).group_size;
        if (std::exchange(size, group.size) != group.size) changes_.told.insert(ticket->user);
      }
    }
    if (group.launches) launch(name, *rules, group, name_world());
  }
}

void Queues::launch(const std::string& name, const QueueRules& rules, const TicketGroup& group,
                    const std::string& world) {
  Array players;
  Array teams;
  for (const auto& team : group.teams) {
    Array users;
    for (const Ticket* member : team) {
      Ticket& ticket = entries_.at(member->user).ticket;
      ticket.world = world;
      Map player{{"user", ticket.user}, {"rank", ticket.rank}};
      if (rules.team_size != 0) {
        ticket.team = teams.size() + 1;
        player.emplace("team", ticket.team);
      }
      store(ticket);
      players.emplace_back(std::move(player));
      users.emplace_back(ticket.user);
    }
    teams.emplace_back(std::move(users));
  }
  Map queue{{"name", name}, {"players", std::move(players)}};
  if (rules.team_size != 0) queue.emplace("teams", std::move(teams));
  changes_.launches.push_back({world, Map{{"queue", std::move(queue)}}, rules.hold});
}

void Queues::store(const Ticket& ticket) {
  changes_.rows[ticket.user] = pack(ticket);
}

void Queues::end(const UserId& user, Code why) {
  changes_.rows[user] = std::nullopt;
  changes_.told.erase(user);
  changes_.ended[user] = why;
  entries_.erase(user);
}

Status Queues::restore(std::string_view bytes) {
  Result<Ticket> ticket = unpack<Ticket>(bytes);
  if (!ticket) return ticket.error();
  cycles_[ticket->queue] = 0;
  Entry& entry = entries_[ticket->user];
  entry.ticket = *std::move(ticket);
  return {};
}

}  // namespace tenure::game
