// The writing end of a node's log. It is for one thread, blocks, and throws DiskFailure.
#pragma once

#include "storage/log/segments.hpp"

namespace tenure::storage {

// As fdatasync(2). Tests count syncs, and make them fail.
using SyncCall = std::function<int(int descriptor)>;

class Appender {
 public:
  // Goes on after `last`, the newest file with a record, and drops whatever a crash left there.
  // With none it starts a log.
  Appender(Path folder, LogMark mark, const Segment* last, SyncCall sync);

  const LogMark& mark() const { return mark_; }
  // The next record is the first of a new file, which this gives.
  Segment start_file();
  // `record` is room for a head, and then a body. It is finished, and durable on return.
  void append(std::string& record);
  // Durably, so that the files before `first` may then be deleted.
  void move_mark(std::uint64_t first, std::uint64_t flushed);
  // Writes it again if its file is damaged or missing.
  void renew_mark();
  void close(std::uint64_t flushed, bool settled);

 private:
  void save_mark();

  Path folder_;
  LogMark mark_;
  SyncCall sync_;
  std::optional<File> mark_file_;
  std::optional<File> file_;
  std::uint64_t end_ = 0;
  // The file has zeros from `end_` up to here.
  std::uint64_t prepared_ = 0;
};

}  // namespace tenure::storage
