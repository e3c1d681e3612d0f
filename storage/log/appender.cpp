#include "storage/log/appender.hpp"

#include <fcntl.h>

#include "support/metrics/metrics.hpp"

namespace tenure::storage {
namespace {

// A record that replaces bytes which the file already has is synced without a commit of the file
// system's journal. For a large one that saves less than the zeros cost.
constexpr std::size_t zeros_ahead = std::size_t{256} << 10;
constexpr std::size_t large_record_bytes = std::size_t{32} << 10;

metrics::Histogram& fsync_seconds =
    metrics::histogram("tenure_fsync_seconds", "Writing and syncing one batch.");
metrics::Counter& written_bytes =
    metrics::counter("tenure_disk_written_bytes_total", "The bytes of synced batches.");

}  // namespace

Appender::Appender(Path folder, LogMark mark, const Segment* last, SyncCall sync)
    : folder_(std::move(folder)), mark_(mark), sync_(std::move(sync)) {
  if (last != nullptr) {
    for (const auto& [first, path] : segment_files(folder_)) {
      if (first < mark_.first || first > last->first_record) std::filesystem::remove(path);
    }
    end_ = prepared_ = last->size;
    file_.emplace(last->file->path(), O_WRONLY).truncate(end_);
    // After a kill, the last record may be whole and yet not on the disk.
    file_->sync();
  }
  mark_.settled = false;
  save_mark();
}

void Appender::save_mark() {
  replace_file(LogMark::file_in(folder_), mark_.bytes());
  mark_file_.emplace(LogMark::file_in(folder_), O_WRONLY | O_CREAT);
}

Segment Appender::start_file() {
  if (file_) file_->truncate(end_);
  const Path path = segment_path(folder_, mark_.last + 1);
  file_.emplace(path, O_WRONLY | O_CREAT | O_TRUNC);
  sync_folder(folder_);
  end_ = prepared_ = 0;
  return {mark_.last + 1, 0, std::make_shared<const File>(path, O_RDONLY)};
}

void Appender::append(std::string& record) {
  const auto began = metrics::Clock::now();
  finish_record(record, mark_.store, mark_.last + 1);
  file_->write(end_, record);
  end_ += record.size();
  if (end_ > prepared_ && record.size() < large_record_bytes) {
    static const std::string zeros(zeros_ahead, '\0');
    file_->write(end_, zeros);
    prepared_ = end_ + zeros.size();
  }
  if (sync_(file_->descriptor()) != 0) file_->fail("sync");
  ++mark_.last;
  mark_file_->write(0, mark_.bytes());
  fsync_seconds.observe(metrics::Clock::now() - began);
  written_bytes.add(record.size());
}

void Appender::move_mark(std::uint64_t first, std::uint64_t flushed) {
  mark_.first = first;
  mark_.flushed = std::max(mark_.flushed, flushed);
  save_mark();
}

void Appender::renew_mark() try {
  if (read_whole(LogMark::file_in(folder_)) != mark_.bytes()) save_mark();
} catch (const Damage&) {
  save_mark();
}

void Appender::close(std::uint64_t flushed, bool settled) {
  file_->truncate(end_);
  mark_.settled = settled;
  move_mark(mark_.first, flushed);
}

}  // namespace tenure::storage
