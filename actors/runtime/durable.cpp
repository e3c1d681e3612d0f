#include "actors/runtime/durable.hpp"

#include <spdlog/spdlog.h>

#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

// A turn ends at either of these, so that a busy actor shares its thread and its shard.
constexpr auto turn_time = std::chrono::milliseconds(2);
constexpr std::size_t turn_bytes = std::size_t{256} << 10;
constexpr std::uint64_t keys_worth_a_sweep = 512;

}  // namespace

Durable::Durable(const Services& services, ActivationId id, Activation activation)
    : services_(&services), id_(id), activation_(std::move(activation)), keys_(services.config) {}

Status Durable::load() {
  Result<std::unique_ptr<Kind>> kind = services_->make_kind(activation_);
  if (!kind) return kind.error();
  kind_ = *std::move(kind);
  journal_.emplace(*kind_, streams_, services_->config.storage.snapshot_every);
  const Rows rows(services_->database, activation_.shard, activation_.actor.key());
  Status status = journal_->load(rows);
  if (status && journal_->exists()) status = keys_.load(rows);
  if (status) return status;
  const Error error{Code::corrupt, "the stored data of " + quote(activation_.actor.partition) +
                                       " cannot be used: " + status.error().message};
  spdlog::error("{}", error.message);
  return error;
}

Turn Durable::take_turn() {
  Turn turn{id_};
  reply_bytes_ = 0;
  try {
    if (!loaded_) loaded_ = load();
    work(turn);
    if (*loaded_ && !failed_ && journal_->has_changes()) {
      keys_.sweep(services_->clock(), keys_worth_a_sweep, journal_->rows());
      reply_bytes_ += journal_->pending_bytes();
      turn.commit = journal_->take_commit(activation_);
    }
  } catch (const storage::DiskFailure&) {
    throw;
  } catch (const std::exception& cause) {
    fail(cause, turn);
  }
  turn.exists = journal_ && journal_->exists();
  turn.failed = failed_;
  turn.credits.push_back(services_->pending.take(reply_bytes_));
  return turn;
}

void Durable::work(Turn& turn) {
  const auto deadline = std::chrono::steady_clock::now() + turn_time;
  while (has_work()) {
    Order& order = orders_.front();
    if (order.kind != Order::Kind::serve) {
      const bool retiring = order.kind == Order::Kind::retire;
      orders_.pop_front();
      wake(retiring, turn);
    } else {
      serve(order.requests[next_request_], turn);
      if (++next_request_ == order.requests.size()) {
        turn.credits.push_back(std::move(order.credit));
        orders_.pop_front();
        next_request_ = 0;
      }
    }
    const std::size_t bytes = reply_bytes_ + (journal_ ? journal_->pending_bytes() : 0);
    if (!has_work() || bytes >= turn_bytes || std::chrono::steady_clock::now() >= deadline) break;
  }
}

void Durable::serve(const Request& request, Turn& turn) {
  std::variant<Answer, Bounce> outcome;
  try {
    outcome = outcome_of(request, turn);
  } catch (const storage::DiskFailure&) {
    throw;
  } catch (const std::exception& cause) {
    fail(cause, turn);
    // Not bounced like the others, or it would come back and fail the next activation too.
    outcome = Error{Code::internal, "the server failed on this request; see its log"};
    turn.needs_confirmation = true;
  }
  reply_bytes_ += weight_of(turn.replies.emplace_back(reply_to(request, std::move(outcome))));
}

std::variant<Answer, Bounce> Durable::outcome_of(const Request& request, Turn& turn) {
  if (failed_) return Bounce::retry;
  if (!*loaded_) {
    turn.needs_confirmation = true;
    return loaded_->error();
  }
  const Streams::Place place = streams_.place(request);
  if (place == Streams::Place::after_gap) return Bounce::retry;
  if (place == Streams::Place::repeat && request.call->writes) {
    turn.needs_confirmation = true;
    if (const Answer* first = streams_.answer_to(request)) return *first;
    return Error{Code::unavailable, "the request came too late to run"};
  }
  // Small requests can have large replies, so the router's check on the way in is not enough.
  if (services_->pending.used() >= 2 * services_->config.limits.pending_bytes) return Bounce::busy;
  Answer answer = run(*request.call, turn);
  if (place == Streams::Place::next) streams_.handled(request, answer);
  return answer;
}

Answer Durable::run(const Call& call, Turn& turn) {
  Effects effects{services_->clock(), journal_->next_seq()};
  const bool keyed = !call.key.empty();
  if (std::optional<Answer> settled = keyed ? keys_.check(call, effects.now) : std::nullopt) {
    turn.needs_confirmation = true;
    return *std::move(settled);
  }
  const Result<Value> value = kind_->handle(call, effects);
  turn.needs_confirmation = turn.needs_confirmation || !value || !effects.unconfirmed;
  if (!value) return value.error();
  std::string result = to_msgpack(*value);
  if (keyed) keys_.remember(call, result, effects.now, effects.rows);
  take_effects(effects, turn);
  return result;
}

void Durable::wake(bool retiring, Turn& turn) {
  turn.retired = turn.retired || retiring;
  wake_pending_ = wake_pending_ && retiring;
  if (failed_ || !*loaded_) return;
  Effects effects{services_->clock(), journal_->next_seq()};
  kind_->wake(effects);
  if (retiring) keys_.sweep(effects.now, 1, effects.rows);
  take_effects(effects, turn);
}

void Durable::take_effects(Effects& effects, Turn& turn) {
  if (effects.event) journal_->add_step(std::move(*effects.event));
  journal_->rows().append(std::move(effects.rows));
  if (effects.on_logged) turn.on_logged.push_back(std::move(effects.on_logged));
  if (effects.wake_in && !std::exchange(wake_pending_, true)) wake_in_ = effects.wake_in;
}

// Nothing of this turn is committed, so the requests that it has handled are sent again.
void Durable::fail(const std::exception& cause, Turn& turn) {
  const Error error{Code::internal, "the server failed on this actor; see its log"};
  spdlog::error("the actor {} failed, and will be loaded again: {}", quote(activation_.actor.key()),
                quote(cause.what()));
  if (!loaded_) {
    loaded_ = error;
    return;
  }
  failed_ = true;
  turn.on_logged.clear();
  for (Reply& reply : turn.replies) reply.outcome = Bounce::retry;
}

}  // namespace tenure::actors
