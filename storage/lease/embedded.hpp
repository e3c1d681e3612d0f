// The coordinator of a single node: the records live in memory, and each start makes them anew
// from the store's fences.
#pragma once

#include <memory>

#include "storage/database.hpp"
#include "storage/lease/coordinator.hpp"

namespace tenure::lease {

// `database` must outlive it.
std::unique_ptr<Coordinator> embedded_coordinator(storage::Database& database);

}  // namespace tenure::lease
