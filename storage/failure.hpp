// The two ways in which a disk lets a node down.
#pragma once

#include <stdexcept>

#include "wire/error.hpp"

namespace tenure::storage {

// A write or a sync failed. Nothing is known of what the disk holds, so the node must stop (rule
// 11).
struct DiskFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
  Error error() const { return {Code::internal, std::string("the store failed: ") + what()}; }
};

// Something that was stored is changed, missing or unreadable. All else can still be trusted.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
  Error error() const { return {Code::corrupt, what()}; }
};

}  // namespace tenure::storage
