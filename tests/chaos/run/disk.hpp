// One node's disk, as controlled through tests/chaos/disk/preload.cpp. For the main thread. Throws
// if its files cannot be written.
#pragma once

#include <cstdint>
#include <filesystem>

#include "tests/chaos/disk/protocol.hpp"

namespace tenure::chaos {

// What power cuts have undone.
struct Losses {
  std::int64_t log_bytes = 0;
  std::int64_t other_bytes = 0;
  std::int64_t marks = 0;
};

class Disk {
 public:
  // Makes `shared`, which is the folder to give the library.
  Disk(std::filesystem::path data, std::filesystem::path shared);

  // As the library must be given it.
  std::filesystem::path store() const;
  void set(DiskCondition condition) const;
  // How many syncs have had to wait since the last call.
  std::int64_t take_stalls() const;

  // The rest are for a node that is not running.

  // Undoes all or some of what was not synced, as a power cut does, and adds that to `losses`.
  void lose_unsynced(std::uint64_t dice, Losses& losses) const;
  void wipe() const;

 private:
  Unsynced take_note(const std::filesystem::path& file) const;

  std::filesystem::path data_;
  std::filesystem::path shared_;
};

}  // namespace tenure::chaos
