// The files of a node's log, and the mark beside them that tells a cut from a torn tail.
#pragma once

#include <functional>
#include <map>

#include "storage/files.hpp"
#include "storage/log/shard_index.hpp"

namespace tenure::storage {

// What the log had, at least, when the mark was last written. It is written after each sync, and
// so outlasts a kill. A power cut can leave an older one.
struct LogMark {
  replication::StoreId store;
  // The first record of the oldest file.
  std::uint64_t first = 1;
  std::uint64_t last = 0;
  // How many changes, of all shards, the state has on the disk.
  std::uint64_t flushed = 0;
  // The store was closed with every entry in the state.
  bool settled = false;

  static Path file_in(const Path& folder) { return folder / "SYNCED"; }
  // Throws Damage.
  static LogMark read(const Path& folder, replication::StoreId store);
  std::string bytes() const;
};

// One file. It stays readable for as long as it is held, even once it is deleted.
struct Segment {
  std::uint64_t first_record = 0;
  // Of its records.
  std::uint64_t size = 0;
  std::shared_ptr<const File> file;
};

// By the address of their first byte.
using Segments = std::map<std::uint64_t, Segment>;

Path segment_path(const Path& folder, std::uint64_t first_record);
// By their first records.
std::map<std::uint64_t, Path> segment_files(const Path& folder);

// The bytes of an item. Throws Damage.
std::string read_item(const Segments& segments, Location location);
replication::Entry read_entry(const Segments& segments, Location location);

// Reads all records, and gives each with the address of its file. Changes nothing. Throws Damage
// for all that a crash cannot explain.
struct ScannedLog {
  Segments segments;
  std::uint64_t last_record = 0;
};
using RecordVisitor = std::function<void(const LogRecord&, std::uint64_t address)>;
ScannedLog scan_log(const Path& folder, const LogMark& mark, const RecordVisitor& visit);

// Reads a file again, by its name. Throws Damage unless its records are whole.
void check_segment(const Segment& segment, replication::StoreId store);

}  // namespace tenure::storage
