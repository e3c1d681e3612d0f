// For entries that are about to be read, and that this core does not have in its caches.
#pragma once

#include "storage/replication/messages.hpp"

namespace tenure::storage {

inline void prefetch_bytes(const replication::Payload& payload) {
  constexpr std::size_t cache_line = 64;
  const std::size_t size = payload ? std::min(payload->size(), 8 * cache_line) : 0;
  for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(&(*payload)[at]);
}

}  // namespace tenure::storage
