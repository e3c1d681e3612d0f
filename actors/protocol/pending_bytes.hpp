// Counts bytes that are in flight. Safe from any thread.
#pragma once

#include <atomic>
#include <memory>

namespace tenure::actors {

// Holds bytes of a budget until its last copy is destroyed, wherever its message ends up.
using Credit = std::shared_ptr<const void>;

// Copies share one count.
class PendingBytes {
 public:
  std::size_t used() const { return *used_; }

  // Always succeeds: the caller checks `used` against its limit before it takes on work.
  Credit take(std::size_t bytes) const {
    *used_ += bytes;
    return {used_.get(), [used = used_, bytes](const void* /*count*/) { *used -= bytes; }};
  }

 private:
  std::shared_ptr<std::atomic<std::size_t>> used_ = std::make_shared<std::atomic<std::size_t>>();
};

}  // namespace tenure::actors
