#include "actors/kinds/world/world_code.hpp"

#include <spdlog/spdlog.h>

#include "actors/protocol/clocks.hpp"
#include "wire/awaiting.hpp"

namespace tenure::actors {
namespace {

// A migrate that has failed by its time limit may pass on a quieter machine.
constexpr Millis migrate_again_after{60000};
constexpr Millis beyond_eviction{1000};

Error code_is_coming(std::string_view game_id) {
  return not_yet(Awaiting::code,
                 "this node is still getting the code of the game " + quote(game_id));
}

}  // namespace

Result<game::GamePtr> WorldCode::find(std::string_view id) {
  if (model_->exists()) {
    if (id != model_->game_id()) return games_->find(id);
    if (generation_ == 0) look();
    if (state_ == State::running) return edition_.game;
    return cause_;
  }
  if (games_->awaits_deploys() && !has_waited_enough()) {
    if (!waiting_since_) waiting_since_ = steady_now();
    return code_is_coming(id);
  }
  Result<game::Edition> edition = games_->edition(id);
  if (!edition) return edition.error();
  edition_ = *std::move(edition);
  state_ = State::running;
  // The world is made under this edition, and keeps it until `is_running` looks again.
  generation_ = std::numeric_limits<std::uint64_t>::max();
  return edition_.game;
}

bool WorldCode::is_running() {
  if (generation_ != games_->generation() || state_ == State::waiting) look();
  return state_ == State::running;
}

bool WorldCode::has_waited_enough() const {
  return waiting_since_ && steady_now() - *waiting_since_ >= config_->timing.request_timeout / 2;
}

void WorldCode::look() {
  if (!model_->exists()) {
    state_ = State::running;
    return;
  }
  generation_ = games_->generation();
  const std::string_view id = model_->game_id();
  // If the cluster's code stays out of reach, the world's own record still keeps older code away.
  if (games_->awaits_deploys() && !has_waited_enough()) return wait(code_is_coming(id));
  Result<game::Edition> found = games_->edition(id);
  const game::CodeStamp own = model_->code();
  const bool is_same = found && found->stamp.hash == own.hash;
  if (!is_same && own.release > (found ? found->stamp.release : 0)) return wait(code_is_coming(id));
  if (!found && found.error().code == Code::unavailable) return wait(found.error());
  if (!games_->awaits_deploys()) waiting_since_.reset();
  if (!found) return stop(State::orphaned, found.error());

  const bool is_news = found->game != std::exchange(edition_, *found).game;
  if (is_same && edition_.game->manifest().version == model_->version()) {
    state_ = State::running;
  } else if (is_news || state_ != State::paused) {
    state_ = State::behind;
    cause_ = code_is_coming(id);
  }
  if (state_ != State::paused) roster_->set_paused(std::nullopt);
}

void WorldCode::wait(Error cause) {
  if (!waiting_since_) waiting_since_ = steady_now();
  if (has_waited_enough()) {
    cause = {Code::unavailable,
             "the node that holds this world lacks the deployed code of the game " +
                 quote(model_->game_id()) + "; admin.games says why",
             std::string(game::code_too_old)};
  }
  stop(State::waiting, std::move(cause));
}

void WorldCode::stop(State state, Error cause) {
  state_ = state;
  cause_ = std::move(cause);
  roster_->set_paused(cause_);
}

// The world's timers must stay in the shard's index, or they would not fire once it has its code.
// This time is never due in memory, and lets the world be evicted and looked at again later.
std::optional<Timestamp> WorldCode::alarm() const {
  if (state_ == State::behind) return 0;
  const Value& tree = model_->tree();
  const bool has_timers = !tree["wakes"].as<Array>().empty() ||
                          !tree["members"].as<Array>().empty() ||
                          (edition_.game && model_->alarm(*edition_.game));
  if (!has_timers) return std::nullopt;
  return wall_now() + (config_->timing.evict_after + beyond_eviction).count();
}

std::optional<game::Outcome> WorldCode::migrate(Timestamp now) {
  if (state_ != State::behind) return std::nullopt;
  Result<game::Outcome> outcome = model_->migrate(*edition_.game, edition_.stamp, now);
  if (outcome) {
    state_ = State::running;
    roster_->set_paused(std::nullopt);
    return *std::move(outcome);
  }
  spdlog::error("world {}: {}", quote(model_->tree()["meta"]["id"].as<std::string>()),
                outcome.error().message);
  paused_at_ = steady_now();
  stop(State::paused, outcome.error());
  return std::nullopt;
}

Status WorldCode::hold(WhilePaused paused) {
  if (state_ == State::orphaned || !model_->exists()) return {};
  if (paused == WhilePaused::works && awaiting(cause_) != Awaiting::code) return {};
  if (paused == WhilePaused::frees_seat && state_ == State::paused) return {};
  if (state_ == State::paused && steady_now() - paused_at_ >= migrate_again_after) {
    state_ = State::behind;
    cause_ = code_is_coming(model_->game_id());
  }
  return cause_;
}

}  // namespace tenure::actors
