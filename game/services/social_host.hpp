// SocialHost: calls the hooks of game/social.hpp for one lane or channel, on a stand-in for its
// world. One thread uses it at a time.
#pragma once

#include <memory>

#include "game/world/host.hpp"

namespace tenure::game {

// What hooks know of a world. A new one is made whenever any of it changes.
struct WorldFacts {
  std::string id;
  // In the order of joining.
  Array members;
  // The keys of the shared state that some hook reads.
  Map state;
  std::string game;
};

// The keys of `state` that any hook of the game reads.
Map state_for_hooks(const SocialRules& rules, const Value& state);
// Whether a step's patch may have changed those.
bool changes_state_for_hooks(const SocialRules& rules, const Patch& patch);

class SocialHost {
 public:
  // Gives the same pointer for as long as the facts are the same.
  using Source = std::function<std::shared_ptr<const WorldFacts>()>;

  SocialHost(Source source, std::vector<std::string> reads, const Limits& limits);

  // Rises whenever what hooks see has changed. Never 0.
  std::uint64_t version();

  // `hook` takes a World and gives a Result. It fails as a command does, and also if it writes.
  template <class Hook>
  auto call(std::string_view name, Timestamp now, const Hook& hook) {
    std::invoke_result_t<Hook, World&> result;
    const Status status = run(name, now, [&](World& world) -> Status {
      result = hook(world);
      return result ? Status() : result.error();
    });
    if (!status) result = status.error();
    return result;
  }

 private:
  Status run(std::string_view name, Timestamp now, const std::function<Status(World&)>& hook);
  void replace(const std::string& part, Value value);

  Source source_;
  std::vector<std::string> reads_;
  Limits limits_;
  Tree tree_;
  std::shared_ptr<const WorldFacts> facts_;
  std::uint64_t version_ = 1;
};

}  // namespace tenure::game
