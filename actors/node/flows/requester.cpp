#include "actors/node/flows/requester.hpp"

namespace tenure::actors {

void Requester::submit(Call call, Done done) {
  const Holder holder = holder_of(call);
  if (!held_bytes_.has_room(holder, config_->limits.held_bytes)) {
    return turned_away_.push_back(std::move(done));
  }
  const ShardId shard = shard_of(call.actor.partition, config_->cluster.shards);
  Routes::value_type& entry = *routes_.try_emplace(call.actor.key(), Route{shard}).first;
  Route& route = entry.second;
  // One actor's requests take no more than they leave free, so a hot one leaves room for the rest.
  if (held_bytes_.used() + route.bytes >= config_->limits.held_bytes) {
    return turned_away_.push_back(std::move(done));
  }
  held_bytes_.take(holder, call.weight);
  route.bytes += call.weight;
  const std::uint64_t number = ++last_number_;
  Held request{number,          std::make_shared<const Call>(std::move(call)),
               std::move(done), clock_() + config_->timing.request_timeout,
               &entry,          route.last};
  Held& held = held_.emplace_hint(held_.end(), number, std::move(request))->second;
  (route.last != nullptr ? route.last->next : route.first) = &held;
  route.last = &held;
  if (route.state == Route::State::flowing) send(held);
}

void Requester::send(Held& held) {
  outgoing_.push_back({origin_,
                       held.number,
                       held.previous != nullptr ? held.previous->number : 0,
                       held.route->second.first->number,
                       ++held.attempt,
                       {},
                       held.call});
}

void Requester::send_all(Route& route) {
  route.state = Route::State::flowing;
  for (Held* held = route.first; held != nullptr; held = held->next) send(*held);
}

void Requester::pause(Routes::value_type& route) {
  route.second.state = Route::State::paused;
  paused_.push_back(route.first);
}

void Requester::receive(const Reply& reply) {
  const auto found = held_.find(reply.number);
  if (found == held_.end()) return;
  Held& held = found->second;
  const auto* answer = std::get_if<Answer>(&reply.response);
  if (answer == nullptr) return bounced(held, reply);
  // An earlier attempt's refusal is not final: the latest attempt may still succeed.
  if (reply.attempt != held.attempt) return;
  // Behind a bounced request an answer is asked for again, so that answers keep their order.
  const Route& route = held.route->second;
  if (route.state == Route::State::flowing || route.first == &held) finish(held, *answer, true);
}

void Requester::bounced(Held& held, const Reply& reply) {
  ++held.bounces;
  if (reply.attempt != held.attempt) return;
  if (std::get<Bounce>(reply.response) == Bounce::busy && held.bounces == held.attempt) {
    return finish(held,
                  Error{Code::overloaded,
                        "the world or its node has too much to do; the "
                        "request did not run, so try again later"},
                  false);
  }
  const Route& route = held.route->second;
  if (route.state == Route::State::flowing ||
      (route.state == Route::State::probing && route.first == &held)) {
    pause(*held.route);
  }
}

void Requester::finish(Held& held, const Answer& answer, bool owner_answered) {
  const Done done = std::move(held.done);
  Routes::value_type& entry = *held.route;
  Route& route = entry.second;
  const bool was_probe = route.state == Route::State::probing && route.first == &held;
  (held.previous != nullptr ? held.previous->next : route.first) = held.next;
  (held.next != nullptr ? held.next->previous : route.last) = held.previous;
  held_bytes_.give_back(holder_of(*held.call), held.call->weight);
  route.bytes -= held.call->weight;
  held_.erase(held_.find(held.number));
  if (route.first == nullptr) {
    routes_.erase(routes_.find(entry.first));
  } else if (was_probe && owner_answered) {
    send_all(route);
  } else if (was_probe) {
    pause(entry);
  }
  done(answer);
}

std::vector<bool> Requester::set_view(ClusterView view) {
  view_.shards.resize(view.shards.size());
  std::vector<bool> rerouted;
  for (std::size_t i = 0; i < view.shards.size(); ++i) {
    const ShardView& was = view_.shards[i];
    const ShardView& is = view.shards[i];
    rerouted.push_back(is.record.epoch != was.record.epoch || is.link_number != was.link_number);
  }
  view_ = std::move(view);
  for (auto& [actor, route] : routes_) {
    if (rerouted.at(route.shard.value)) send_all(route);
  }
  return rerouted;
}

void Requester::tick() {
  for (const Done& done : std::exchange(turned_away_, {})) done(gateway_is_full());
  const Millis now = clock_();
  while (!held_.empty() && held_.begin()->second.deadline <= now) {
    finish(held_.begin()->second, expiry_of(held_.begin()->second), false);
  }
  for (const storage::ActorKey& actor : std::exchange(paused_, {})) {
    const auto found = routes_.find(actor);
    if (found == routes_.end() || found->second.state != Route::State::paused) continue;
    found->second.state = Route::State::probing;
    send(*found->second.first);
  }
}

Error Requester::expiry_of(const Held& held) const {
  const ShardId shard = held.route->second.shard;
  const std::string outcome =
      held.call->writes ? "; the request may or may not have taken effect" : "";
  if (!view_.shards.empty() && view_.shards[shard.value].serving) {
    return {Code::timeout, "no answer came within " +
                               std::to_string(config_->timing.request_timeout.count()) + " ms" +
                               outcome};
  }
  return {Code::unavailable, "shard " + std::to_string(shard.value) +
                                 " has no owner with enough copies within reach" + outcome};
}

}  // namespace tenure::actors
