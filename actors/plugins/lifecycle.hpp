// Lifecycle: tells a node's plugins and its webhook of each world's steps. Safe from any thread.
#pragma once

#include "actors/durable/kind.hpp"
#include "actors/plugins/http_poster.hpp"
#include "actors/plugins/plugin_host.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

class Lifecycle {
 public:
  // Null if the config has neither.
  static Result<std::unique_ptr<Lifecycle>> open(const config::Config& config);
  // The checks of `open` that make no plugin.
  static Status check(const config::Config& config);

  Lifecycle(const config::Config& config, std::vector<NamedPlugin> plugins);

  // For the world's actor: adds the hooks of the step, which has made `tree`, to its effects.
  void stepped(const Value& tree, const game::Step& step, Effects& effects);

  // Null with no webhook.
  HttpPoster* poster() { return poster_.get(); }

 private:
  void post(HookSet hooks, const Value& tree, const game::Step& step, Effects& effects) const;

  config::Webhook webhook_;
  PluginHost plugins_;
  HookSet posted_;
  // By shard.
  std::vector<ActorId> queues_;
  std::unique_ptr<HttpPoster> poster_;
};

}  // namespace tenure::actors
