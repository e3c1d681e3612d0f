// The webhook actor of a shard: a stored queue of its worlds' posts, which it sends one at a time
// until each is acknowledged. It takes a letter at once, whatever the receiver does.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* webhook_kind();

}  // namespace tenure::actors
