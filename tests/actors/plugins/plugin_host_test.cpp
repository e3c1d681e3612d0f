// Plugins on their threads: order, failures and bounds.
#include "actors/plugins/plugin_host.hpp"

#include <future>
#include <mutex>

#include "tests/cluster/harness/expect.hpp"
#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

class ScriptedPlugin final : public game::Plugin {
 public:
  using Action = std::function<void(const game::HookContext&)>;

  ScriptedPlugin(Wants wants, Action action)
      : Plugin(std::move(wants)), action_(std::move(action)) {}
  void on_state_transition(const game::HookContext& context) override { action_(context); }
  void on_player_left(const game::HookContext& context) override { action_(context); }

 private:
  Action action_;
};

NamedPlugin scripted(ScriptedPlugin::Action action, game::Plugin::Wants wants = {}) {
  return {"scripted", std::make_unique<ScriptedPlugin>(std::move(wants), std::move(action))};
}

std::function<void()> prepare_move(PluginHost& host, std::uint64_t seq) {
  const game::Step step{5, "ada", "move"};
  return host.prepare(hooks_of(step),
                      json(R"({"meta": {"id": "w", "game": "g"}, "state": {"n": 1}})"), step,
                      Seq{seq});
}

}  // namespace

TEST_CASE("a step that is never durable reaches no plugin and takes no room") {
  std::atomic<std::uint64_t> heard = 0;
  std::vector<NamedPlugin> plugins;
  plugins.push_back(
      scripted([&](const game::HookContext& context) { heard += context.seq.value; }));
  PluginHost host(std::move(plugins), 1024);
  for (int i = 0; i < 10; ++i) REQUIRE(prepare_move(host, 100));
  prepare_move(host, 1)();
  testing::wait_until("the plugin has heard", [&] { return heard != 0; });
  CHECK(heard == 1);
  CHECK(host.dropped() == 0);
}

TEST_CASE("a plugin gets only the hooks and the state that it asks for") {
  std::promise<Value> state;
  std::vector<NamedPlugin> plugins;
  plugins.push_back(
      scripted([&](const game::HookContext& context) { state.set_value(context.state); },
               {.hooks = {game::Hook::on_player_left}, .state = false}));
  PluginHost host(std::move(plugins), 1 << 20);
  CHECK(!prepare_move(host, 1));
  const game::Step step{5, "ada", "engine.leave"};
  host.prepare(hooks_of(step), json(R"({"meta": {"id": "w", "game": "g"}, "state": 1})"), step,
               {})();
  CHECK(state.get_future().get().is_null());
}

TEST_CASE("a plugin that hangs loses steps and does not stop the next one") {
  std::promise<void> release;
  std::atomic<int> slow = 0;
  std::atomic<int> quick = 0;
  std::vector<NamedPlugin> plugins;
  plugins.push_back(scripted([&, go = release.get_future().share()](const game::HookContext&) {
    go.wait();
    ++slow;
    throw std::runtime_error("and then it fails");
  }));
  plugins.push_back(scripted([&](const game::HookContext&) { ++quick; }));
  // Room for two steps.
  PluginHost host(std::move(plugins), 2000);
  for (int step = 1; step <= 5; ++step) {
    prepare_move(host, 1)();
    testing::wait_until("the second plugin has the step", [&] { return quick == step; });
  }
  CHECK(host.dropped() == 3);
  release.set_value();
  testing::wait_until("the first plugin has caught up", [&] { return slow == 2; });
}

}  // namespace tenure::actors
