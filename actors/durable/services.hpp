#pragma once

#include "actors/durable/disposal.hpp"
#include "actors/protocol/pending_bytes.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

// What all the durable actors of a node share. It must outlive them.
struct Services {
  const config::Config& config;
  const storage::Database& database;
  KindFactory make_kind;
  std::function<Timestamp()> wall_clock;
  std::function<Millis()> steady_clock;
  // Counts requests, commits and outputs until they have reached a gateway or a link.
  PendingBytes pending;
  Disposal disposal;
};

}  // namespace tenure::actors
