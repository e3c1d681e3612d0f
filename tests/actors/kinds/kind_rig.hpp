// Makes the real kinds of actor with no node around them.
#pragma once

#include <deque>

#include "actors/kinds/all.hpp"
#include "actors/kinds/declare.hpp"

namespace tenure::actors {

struct KindRig {
  // It must outlive the kind.
  std::unique_ptr<Kind> make(const ActorId& actor, OwnRows& rows) {
    activations.push_back({actor, {}, Epoch{1}, [] {}});
    return *node.make(activations.back(), rows);
  }

  config::Config config;
  game::Catalog games;
  NodeParts node{config, all_kinds(), games};
  std::deque<Activation> activations;
};

}  // namespace tenure::actors
