#include "actors/plugins/plugin_host.hpp"

#include <dlfcn.h>
#include <spdlog/spdlog.h>
#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "actors/plugins/tally.hpp"
#include "actors/protocol/pending_bytes.hpp"
#include "game/state/tree.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

using PluginClock = std::chrono::steady_clock;

// How long a plugin waits for each one before it.
constexpr Millis plugin_turn{1000};
constexpr Millis plugin_shutdown_patience{2000};
// What a waiting step takes in memory besides its values.
constexpr std::size_t queued_step_overhead = 1024;

// In the order of game::Hook.
constexpr std::array hook_methods{
    &game::Plugin::on_match_created, &game::Plugin::on_player_joined,
    &game::Plugin::on_player_left,   &game::Plugin::on_player_action,
    &game::Plugin::on_match_started, &game::Plugin::on_state_transition,
    &game::Plugin::on_match_ended};

// A Value in memory is far larger than its encoding.
std::size_t footprint_of(const Value& value) {
  constexpr std::size_t map_node = 64;
  std::size_t bytes = sizeof(Value);
  if (const auto* array = value.get_if<Array>()) {
    for (const Value& item : *array) bytes += footprint_of(item);
  } else if (const auto* map = value.get_if<Map>()) {
    for (const auto& [key, item] : *map) bytes += map_node + key.size() + footprint_of(item);
  } else {
    bytes += game::weight_of(value);
  }
  return bytes;
}

// One step for one plugin.
struct PluginTask {
  std::shared_ptr<const game::HookContext> context;
  HookSet hooks;
  Credit room;
  std::promise<void> done;
  // The `done` of the plugins before this one, and how long it waits for them.
  std::vector<std::shared_future<void>> earlier;
  PluginClock::time_point patience_ends;
};

Error plugin_error(const std::filesystem::path& file, const std::string& cause) {
  return {Code::script_error, file.string() + ": " + cause};
}

}  // namespace

// Its thread shares it, so a plugin that hangs can be left behind.
class PluginHost::Runner {
 public:
  Runner(NamedPlugin plugin, std::size_t queue_bytes)
      : name_(std::move(plugin.name)),
        plugin_(std::move(plugin.plugin)),
        queue_bytes_(queue_bytes) {
    const game::Plugin::Wants& wants = plugin_->wants();
    hooks_ = wants.hooks.empty() ? ~HookSet() : hook_set(wants.hooks);
    wants_state_ = wants.state;
  }

  HookSet hooks() const { return hooks_; }
  bool wants_state() const { return wants_state_; }
  std::uint64_t dropped() const { return drops_.total(); }
  const PendingBytes& queued() const { return queued_; }

  // Counts a drop if it has not.
  bool has_room() {
    if (queued_.used() < queue_bytes_) return true;
    if (drops_.count()) {
      spdlog::warn("the plugin {} is behind by plugins.queue_bytes; steps dropped so far: {}",
                   quote(name_), drops_.total());
    }
    return false;
  }

  void push(PluginTask task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }

  void run() {
    while (std::optional<PluginTask> task = next()) {
      for (const auto& earlier : task->earlier) earlier.wait_until(task->patience_ends);
      for (std::size_t hook = 0; hook < task->hooks.size(); ++hook) {
        if (task->hooks[hook]) call(hook, *task->context);
      }
      task->done.set_value();
    }
    plugin_.reset();
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  }

  void stop(PluginClock::time_point deadline) {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
    if (changed_.wait_until(lock, deadline, [this] { return ended_; })) return;
    spdlog::warn("the plugin {} has not ended; steps that it will not get: {}", quote(name_),
                 tasks_.size());
    tasks_.clear();
  }

 private:
  std::optional<PluginTask> next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return std::nullopt;
    PluginTask task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  void call(std::size_t hook, const game::HookContext& context) {
    std::string cause = "something other than an exception";
    try {
      return (*plugin_.*hook_methods.at(hook))(context);
    } catch (const std::exception& failure) {
      cause = quote(failure.what());
    } catch (...) {
      cause += " was thrown";
    }
    if (!failures_.count()) return;
    spdlog::warn("the plugin {} failed in {} of the world {}: {}; failures so far: {}",
                 quote(name_), game::hook_names.at(hook), quote(context.world), cause,
                 failures_.total());
  }

  std::string name_;
  std::unique_ptr<game::Plugin> plugin_;
  HookSet hooks_;
  bool wants_state_ = false;
  std::size_t queue_bytes_;
  PendingBytes queued_;
  Tally drops_;
  Tally failures_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<PluginTask> tasks_;
  bool stopping_ = false;
  bool ended_ = false;
};

Result<const game::PluginExport*> open_plugin(const std::filesystem::path& file) {
  // Never closed: a plugin that hangs may still be running in it.
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return plugin_error(file, std::string("cannot load it: ") + dlerror());
  const auto* exported =
      static_cast<const game::PluginExport*>(dlsym(library, "tenure_plugin_export"));
  if (exported == nullptr) {
    return plugin_error(file, "it is not a plugin; add TENURE_PLUGIN(YourClass);");
  }
  if (exported->abi == game::plugin_abi_version) return exported;
  return plugin_error(file, "it was built for plugin ABI " + std::to_string(exported->abi) +
                                ", and this program has " +
                                std::to_string(game::plugin_abi_version) +
                                "; rebuild it against this version's headers");
}

Result<NamedPlugin> load_plugin(const std::filesystem::path& file) {
  const Result<const game::PluginExport*> exported = open_plugin(file);
  if (!exported) return exported.error();
  try {
    return NamedPlugin{file.filename().string(), (*exported)->make()};
  } catch (const std::exception& failure) {
    return plugin_error(file, "its constructor failed: " + quote(failure.what()));
  } catch (...) {
    return plugin_error(file, "its constructor threw something other than an exception");
  }
}

PluginHost::PluginHost(std::vector<NamedPlugin> plugins, std::size_t queue_bytes) {
  for (NamedPlugin& plugin : plugins) {
    runners_.push_back(std::make_shared<Runner>(std::move(plugin), queue_bytes));
    std::thread([runner = runners_.back()] { runner->run(); }).detach();
  }
}

PluginHost::~PluginHost() {
  const auto deadline = PluginClock::now() + plugin_shutdown_patience;
  for (const auto& runner : runners_) runner->stop(deadline);
}

std::function<void()> PluginHost::prepare(HookSet hooks, const Value& tree, const game::Step& step,
                                          Seq seq) {
  std::vector<std::pair<std::shared_ptr<Runner>, Credit>> takers;
  bool with_state = false;
  for (const auto& runner : runners_) {
    if ((runner->hooks() & hooks).none() || !runner->has_room()) continue;
    takers.emplace_back(runner, nullptr);
    with_state = with_state || runner->wants_state();
  }
  if (takers.empty()) return {};

  const auto context = std::make_shared<game::HookContext>(hook_context(tree, step, seq));
  if (with_state) context->state = tree["state"];
  const std::size_t bytes = queued_step_overhead + footprint_of(context->input) +
                            footprint_of(context->result) + footprint_of(context->state);
  for (auto& [runner, room] : takers) room = runner->queued().take(bytes);
  return [context, hooks, all = std::move(takers)] {
    std::vector<std::shared_future<void>> earlier;
    for (const auto& [runner, room] : all) {
      PluginTask task{context, hooks & runner->hooks(),
                      room,    {},
                      earlier, PluginClock::now() + std::ssize(earlier) * plugin_turn};
      earlier.push_back(task.done.get_future().share());
      runner->push(std::move(task));
    }
  };
}

std::uint64_t PluginHost::dropped() const {
  std::uint64_t total = 0;
  for (const auto& runner : runners_) total += runner->dropped();
  return total;
}

}  // namespace tenure::actors
