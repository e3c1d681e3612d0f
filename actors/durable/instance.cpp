#include "actors/durable/instance.hpp"

#include <stdexcept>

#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::uint64_t keys_worth_a_sweep = 512;
constexpr Millis letters_patience{500};
bool is_put_off(const Answer& answer) {
  return !answer && answer.error().code == Code::unavailable && answer.error().reason == comes_soon;
}

Answer encoded(const Result<Value>& value) {
  return value ? Answer(to_msgpack(*value)) : value.error();
}

// A repeat on a forgotten stream may have run, so it is never told `stream_expired`: a client takes
// that to mean that this copy of its write did not run.
bool is_on_live_stream(const Call& call, const ClientStreams& streams) {
  const Result<std::optional<StreamPosition>> place = stream_position_of(call.input);
  return place && *place && streams.knows(call.user, (*place)->id);
}

}  // namespace

Instance::Instance(const Services& services, const Activation& activation)
    : services_(&services),
      activation_(&activation),
      rows_({services.database, activation.shard, activation.actor.key()}, outbox_),
      client_streams_(services.config),
      keys_(services.config) {}

Status Instance::load() {
  Result<std::unique_ptr<Kind>> kind = services_->make_kind(*activation_, rows_);
  if (!kind) return kind.error();
  kind_ = *std::move(kind);
  rows_.watch(journal_.emplace(*kind_, resends_, client_streams_,
                               services_->config.storage.snapshot_every));
  const Rows& stored = rows_.stored();
  Status status = journal_->load(stored);
  if (status) status = keys_.load(stored);
  if (status) status = kind_->loaded(services_->wall_clock());
  if (!status) return status;
  return stored.visit_only(Table::base,
                           [&](std::string_view /*name*/, std::string_view value) -> Status {
                             const Result<BaseRow> base = unpack<BaseRow>(value);
                             if (!base) return base.error();
                             base_ = stored_base_ = *base;
                             return outbox_.load(stored);
                           });
}

void Instance::serve(const Request& request, Turn& turn, std::optional<Timestamp> waiting_since) {
  is_resting_ = false;
  const Call& sent = *request.call;
  if (sent.encoded_input.empty()) return serve(request, {}, turn, waiting_since);
  const config::Limits& limits = services_->config.limits;
  Result<Value> input = from_msgpack(sent.encoded_input, {limits.frame_bytes, limits.nesting});
  const Call call{sent.actor,
                  sent.op,
                  sent.user,
                  sent.admin,
                  sent.writes,
                  sent.key,
                  input ? std::move(*input) : Map{}};
  // It owns nothing: no one keeps a request's call.
  const std::shared_ptr<const Call> borrowed(std::shared_ptr<const Call>(), &call);
  serve({request.origin, request.number, request.after, request.floor, request.attempt,
         request.epoch, borrowed},
        input ? Status() : input.error(), turn, waiting_since);
}

void Instance::serve(const Request& request, const Status& decoded, Turn& turn,
                     std::optional<Timestamp> waiting_since) {
  const Resends::Arrival place = resends_.arrival_of(request);
  if (std::optional<Outcome> outcome = outcome_without_running(request, place)) {
    turn.needs_confirmation = turn.needs_confirmation || std::holds_alternative<Answer>(*outcome);
    turn.replies.push_back(reply_to(request, *std::move(outcome)));
    return;
  }
  // With a full outbox no write runs, and a tick would only add to it.
  if (!outbox_.is_full() && !ring_alarm(turn, waiting_since))
    return turn.replies.push_back(reply_to(request, Bounce::retry));
  Effects effects = new_effects();
  Answer answer = decoded ? run_on_stream(request, effects, turn) : decoded.error();
  if (is_put_off(answer)) return turn.replies.push_back(reply_to(request, Bounce::retry));
  if (place == Resends::Arrival::next) resends_.handled(request, answer);
  if (!answer && !effects.despite_error) effects = {};
  if (request.call->writes && (!effects.rows.empty() || !effects.letters.empty())) {
    journal_->note_write();
  }

  Reply reply = reply_to(request, std::move(answer));
  if (effects.await_letters && !effects.letters.empty()) {
    held_replies_.push_back({std::move(reply), base_.next_letter,
                             base_.next_letter + effects.letters.size(),
                             services_->steady_clock() + letters_patience});
  } else {
    turn.needs_confirmation = turn.needs_confirmation || !effects.unconfirmed;
    turn.replies.push_back(std::move(reply));
  }
  apply(effects, turn);
}

std::optional<Outcome> Instance::outcome_without_running(const Request& request,
                                                         Resends::Arrival place) {
  if (place == Resends::Arrival::early) return Bounce::retry;
  if (place == Resends::Arrival::repeat && request.call->writes &&
      !is_on_live_stream(*request.call, client_streams_)) {
    if (const Answer* first = resends_.answer_to(request)) return *first;
    return Answer(Error{Code::unavailable, "the request came too late to run"});
  }
  // Small requests can have large replies, so the router's check on the way in is not enough.
  if (services_->pending.used() >= 2 * services_->config.limits.pending_bytes) return Bounce::busy;
  return std::nullopt;
}

// A refusal is committed too, or a late copy of a refused write could succeed on the next owner.
Answer Instance::run_on_stream(const Request& request, Effects& effects, Turn& turn) {
  const Call& call = *request.call;
  if (call.op == open_stream_op) {
    return to_msgpack(
        Map{{"stream", client_streams_.open(call.user, effects.now, journal_->rows())}});
  }
  const Result<std::optional<StreamPosition>> place = stream_position_of(call.input);
  if (!place) return place.error();
  if (!*place || !call.writes) return run(request, effects, turn);
  if (std::optional<Answer> settled = client_streams_.check(call.user, **place, effects.now)) {
    return *std::move(settled);
  }
  Answer answer = run(request, effects, turn);
  client_streams_.remember(**place, answer);
  return answer;
}

Answer Instance::run(const Request& request, Effects& effects, Turn& turn) {
  const Call& call = *request.call;
  if (call.op == deliver_op) return take_letters(call, turn);
  if (call.op == keep_op) {
    effects.unconfirmed = true;
    return keep_subscriptions(request);
  }
  if (call.op == export_user_op || call.op == forget_user_op) return serve_user(call, effects);
  const bool keyed = !call.key.empty();
  if (std::optional<Answer> settled = keyed ? keys_.check(call, effects.now) : std::nullopt) {
    return *std::move(settled);
  }
  if (call.writes && outbox_.is_full()) {
    return Error{Code::overloaded,
                 "too many messages to other actors are waiting; try again later"};
  }
  Answer answer = run_kind(request, effects);
  if (answer && keyed) keys_.remember(call, *answer, effects.now, effects.rows);
  return answer;
}

Answer Instance::serve_user(const Call& call, Effects& effects) {
  const auto* game = call.input["game"].get_if<std::string>();
  if (game != nullptr && !kind_->is_of_game(*game)) return to_msgpack(Map{});
  if (call.op == export_user_op) return encoded(kind_->export_user(call, effects));
  const Result<Value> forgotten = kind_->forget_user(call, effects);
  if (!forgotten) return forgotten.error();
  keys_.forget(call.user, journal_->rows());
  client_streams_.forget_user(call.user, journal_->rows());
  return to_msgpack(*forgotten);
}

Answer Instance::run_kind(const Request& request, Effects& effects) {
  const std::uint64_t subscription = request.call->subscription;
  if (subscription == 0) return encoded(kind_->handle(*request.call, effects));
  if (const auto earlier = subscribers_.find(request.origin, subscription))
    drop_subscriber(*earlier);
  if (!subscribers_.has_room(holder_of(*request.call))) {
    return Error{Code::overloaded, "there is no room for another subscription of yours to this"};
  }
  effects.subscriber = subscribers_.next_id();
  effects.subscription = to_hex(request.origin.run) + '/' + std::to_string(subscription);
  const Result<Value> value = subscribe(*request.call, effects);
  if (!value) return value.error();
  const Millis now = services_->steady_clock();
  subscribers_.add(*effects.subscriber, request.origin, subscription, holder_of(*request.call),
                   now);
  if (!review_subscribers_at_) review_subscribers_at_ = now + keep_interval;
  return to_msgpack(*value);
}

// After a restore the same seqs stand for other steps, so a cursor from before it counts for
// nothing.
Result<Value> Instance::subscribe(const Call& call, Effects& effects) {
  const auto* given = call.input["history"].get_if<std::string>();
  if (given == nullptr) return kind_->handle(call, effects);
  const std::string history = services_->database.identity().history();
  Call own = call;
  if (*given != history) own.input.as<Map>().erase("since");
  Result<Value> reply = kind_->handle(own, effects);
  if (auto* fields = reply ? reply->get_if<Map>() : nullptr) fields->emplace("history", history);
  return reply;
}

// The row that says how far this sender has got is in the same commit as its letters' effects.
Answer Instance::take_letters(const Call& call, Turn& turn) {
  const Result<Bundle> bundle = unpack<Bundle>(call.input.as<Binary>().bytes);
  if (!bundle) return bundle.error();
  const storage::ActorKey sender = bundle->sender.key();
  const Result<std::optional<std::string>> row = rows_.get(Table::inbox, sender);
  if (!row) return row.error();
  const Result<std::uint64_t> taken_before = *row ? unpack<std::uint64_t>(**row) : 0U;
  if (!taken_before) return taken_before.error();

  std::uint64_t taken = *taken_before;
  Status status;
  for (auto at = bundle->letters.begin(); status && at != bundle->letters.end(); ++at) {
    NumberedLetter next = *unpack<NumberedLetter>(*at);
    if (next.number <= taken) continue;
    next.letter.peer = bundle->sender;
    Effects effects = new_effects();
    effects.erase = next.letter.op == erase_op;
    if (!effects.erase) status = kind_->receive(next.letter, effects);
    if (status) {
      taken = next.number;
      apply(effects, turn);
    }
  }
  if (taken != *taken_before) journal_->rows().set(Table::inbox, sender, pack(taken));
  if (!status) return status.error();
  return to_msgpack({});
}

Answer Instance::keep_subscriptions(const Request& request) {
  const auto id_of = [&](const Value& number) {
    return subscribers_.find(request.origin, static_cast<std::uint64_t>(number.as<std::int64_t>()));
  };
  for (const Value& number : request.call->input["drop"].as<Array>()) {
    if (const auto id = id_of(number)) drop_subscriber(*id);
  }
  Array unknown;
  const Millis now = services_->steady_clock();
  for (const Value& number : request.call->input["keep"].as<Array>()) {
    const auto id = id_of(number);
    id ? subscribers_.keep(*id, now) : unknown.push_back(number);
  }
  return to_msgpack(unknown);
}

void Instance::drop_subscriber(SubscriberId id) {
  if (subscribers_.remove(id)) kind_->unsubscribed(id);
}

void Instance::lose_subscribers(const std::vector<SubscriberId>& ids) {
  for (const SubscriberId id : ids) {
    if (subscribers_.remove(id)) kind_->lost(id, services_->wall_clock());
  }
}

void Instance::apply(Effects& effects, Turn& turn) {
  if (effects.drops_history) journal_->drop_history();
  if (effects.event) journal_->add_step(std::move(*effects.event));
  if (effects.redact) rows_.redact(effects.redact);
  if (effects.erase) erase(effects);
  journal_->rows().append(std::move(effects.rows));
  if (effects.snapshot) journal_->request_snapshot();
  for (Letter& letter : effects.letters) {
    outbox_.add(base_.next_letter++, std::move(letter), journal_->rows());
  }
  if (effects.on_logged) turn.on_logged.push_back(std::move(effects.on_logged));
  if (effects.on_durable) turn.on_durable.push_back(std::move(effects.on_durable));
  if (effects.wake_in) keep_earlier<Millis>(wake_at_, services_->steady_clock() + *effects.wake_in);
  for (const Notice& notice : effects.notices) {
    turn.needs_confirmation = turn.needs_confirmation || !effects.unconfirmed;
    subscribers_.address(notice, turn.replies);
    if (notice.delivery != Delivery::last) continue;
    for (const SubscriberId id : notice.to) drop_subscriber(id);
  }
  if (effects.erase) renew_kind();
}

void Instance::erase(Effects& effects) {
  journal_->erase();
  journal_->rows().erase_table(Table::keys);
  keys_ = Keys(services_->config);
  effects.close(subscribers_.all(), Code::world_not_found);
}

void Instance::renew_kind() {
  Result<std::unique_ptr<Kind>> kind = services_->make_kind(*activation_, rows_);
  if (!kind) throw std::runtime_error(kind.error().message);
  kind_ = *std::move(kind);
  journal_->set_kind(*kind_);
}

bool Instance::rest() {
  rows_.forget_applied();
  kind_->rest();
  is_resting_ = true;
  return alarm_to_index() != base_.indexed_alarm;
}

void Instance::settle(const Receipt& receipt) {
  outbox_.settle(receipt.receiver, receipt.delivered, services_->steady_clock());
}

void Instance::retire(Turn& turn) {
  wake(turn);
  const Timestamp now = services_->wall_clock();
  std::optional<Timestamp> due = kind_->alarm();
  const bool due_soon = due && *due <= now + services_->config.timing.evict_after.count();
  turn.retired = outbox_.empty() && subscribers_.size() == 0 && !due_soon && !kind_->stays_active();
  if (!*turn.retired) return;
  keys_.sweep(now, 1, journal_->rows());
  outbox_.erase_delivered(journal_->rows());
  client_streams_.sweep(now, journal_->rows());
  // Streams hold users' ids and replies, which must go even if the actor is never used again.
  keep_earlier(due, client_streams_.last_expiry());
  index_alarm(due);
}

void Instance::end_turn(Turn& turn) {
  index_alarm(alarm_to_index());
  if (base_ != stored_base_) {
    stored_base_ = base_;
    journal_->rows().set(Table::base, "",
                         base_ == BaseRow{} ? std::nullopt : std::optional(pack(base_)));
  }
  if (journal_->has_changes()) {
    client_streams_.sweep(services_->wall_clock(), journal_->rows());
    keys_.sweep(services_->wall_clock(), keys_worth_a_sweep, journal_->rows());
    outbox_.erase_delivered(journal_->rows());
    turn.commit = std::make_shared<const storage::Commit>(journal_->take_commit(*activation_));
    rows_.add(turn.commit);
  }
  turn.awaits_store = rows_.take_impatience();
  turn.exists = journal_->exists();
  turn.alarm = base_.indexed_alarm;
  if (outbox_.empty() && held_replies_.empty()) return;

  const Millis now = services_->steady_clock();
  turn.errands = outbox_.take_calls(activation_->actor, now);
  held_replies_.remove_if([&](HeldReply& held) {
    if (now < held.until && !outbox_.has_delivered(held.first, held.end)) return false;
    turn.replies.push_back(std::move(held.reply));
    return true;
  });
}

void Instance::abandon(Turn& turn) {
  subscribers_.address({.to = subscribers_.all(), .delivery = Delivery::lost}, turn.replies);
  for (HeldReply& held : held_replies_) turn.replies.push_back(std::move(held.reply));
}

}  // namespace tenure::actors
