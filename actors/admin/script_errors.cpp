#include "actors/admin/script_errors.hpp"

#include <spdlog/spdlog.h>
#include <mutex>

#include "actors/protocol/clocks.hpp"
#include "game/world/host.hpp"
#include "support/metrics/metrics.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

// Between two lines about one hook. Another error than the last is news sooner.
constexpr Millis same_error_interval{10000};
constexpr Millis other_error_interval{1000};

struct FailingHook {
  Map last;
  std::optional<Millis> logged_at;
  std::string logged;
  std::uint64_t unlogged = 0;
};

struct FailingHooks {
  std::mutex mutex;
  // By game and hook, which only deploys can add to.
  std::map<std::pair<std::string, std::string>, FailingHook> all;
};

// Never destroyed: a script may fail while the process exits.
FailingHooks& failing_hooks() {
  static auto* const one = new FailingHooks;
  return *one;
}

void log_script_error(const game::ScriptFailure& failure, FailingHook& hook) {
  const Millis now = steady_now();
  const Millis interval =
      failure.error.message == hook.logged ? same_error_interval : other_error_interval;
  if (hook.logged_at && now - *hook.logged_at < interval) {
    ++hook.unlogged;
    return;
  }
  hook.logged_at = now;
  hook.logged = failure.error.message;
  std::string more = failure.traceback.empty() ? "" : "; traceback: ";
  for (const char letter : failure.traceback) more += letter == '\n' ? " < " : std::string{letter};
  if (const std::uint64_t unlogged = std::exchange(hook.unlogged, 0); unlogged > 0) {
    more += " (and " + std::to_string(unlogged) + " more since the last)";
  }
  spdlog::warn("world {}: {} of the game {} failed: {}{}", quote(failure.world),
               quote(failure.hook), quote(failure.game), to_json(failure.error.message), more);
}

void note_script_error(const game::ScriptFailure& failure) {
  metrics::Counter& counter =
      metrics::counter("tenure_script_failures_total", "Calls into a game that have failed.",
                       {"game", failure.game}, {"hook", failure.hook});
  counter.add();
  const std::scoped_lock lock(failing_hooks().mutex);
  FailingHook& hook = failing_hooks().all[{std::string(failure.game), std::string(failure.hook)}];
  hook.last = {{"game", failure.game},
               {"hook", failure.hook},
               {"count", counter.value()},
               {"world", failure.world},
               {"code", info(failure.error.code).name},
               {"error", failure.error.message},
               {"traceback", failure.traceback},
               {"at", wall_now()}};
  log_script_error(failure, hook);
}

}  // namespace

void watch_script_errors() {
  game::Host::observe(note_script_error);
}

Array last_script_errors() {
  const std::scoped_lock lock(failing_hooks().mutex);
  Array errors;
  for (const auto& [name, hook] : failing_hooks().all) errors.emplace_back(hook.last);
  return errors;
}

}  // namespace tenure::actors
