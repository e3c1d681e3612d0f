// The coordinator of a single node: the records live in the node's own store.
#pragma once

#include <memory>

#include "storage/database.hpp"
#include "storage/lease/coordinator.hpp"

namespace tenure::lease {

// `database` must outlive it.
std::unique_ptr<Coordinator> embedded_coordinator(storage::Database& database);

}  // namespace tenure::lease
