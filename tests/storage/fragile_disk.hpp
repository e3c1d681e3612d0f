// A file system for RocksDB that counts syncs of the write-ahead log, can make them fail, and can
// cut the power: whatever a log file has not synced is then lost.
#pragma once

#include <rocksdb/env.h>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

namespace tenure::testing {

class FragileDisk : public rocksdb::EnvWrapper {
 public:
  FragileDisk() : EnvWrapper(rocksdb::Env::Default()) {}

  std::atomic<int> syncs = 0;
  std::atomic<bool> failing = false;

  // Set `failing` first, and close the store.
  void lose_unsynced_data() {
    for (const auto& [name, size] : synced_) {
      if (std::filesystem::exists(name)) std::filesystem::resize_file(name, size);
    }
    synced_.clear();
    failing = false;
  }

  rocksdb::Status NewWritableFile(const std::string& name,
                                  std::unique_ptr<rocksdb::WritableFile>* file,
                                  const rocksdb::EnvOptions& options) override {
    rocksdb::Status status = target()->NewWritableFile(name, file, options);
    if (status.ok() && name.ends_with(".log")) {
      note_synced(name, 0);
      *file = std::make_unique<LogFile>(*this, name, std::move(*file));
    }
    return status;
  }

 private:
  class LogFile : public rocksdb::WritableFileWrapper {
   public:
    LogFile(FragileDisk& disk, std::string name, std::unique_ptr<rocksdb::WritableFile> file)
        : WritableFileWrapper(file.get()),
          disk_(&disk),
          name_(std::move(name)),
          file_(std::move(file)) {}

    rocksdb::Status Sync() override {
      if (disk_->failing) return rocksdb::Status::IOError("the disk has failed");
      ++disk_->syncs;
      disk_->note_synced(name_, file_->GetFileSize());
      return file_->Sync();
    }

   private:
    FragileDisk* disk_;
    std::string name_;
    std::unique_ptr<rocksdb::WritableFile> file_;
  };

  void note_synced(const std::string& name, std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    synced_[name] = size;
  }

  std::mutex mutex_;
  std::map<std::string, std::uint64_t> synced_;
};

}  // namespace tenure::testing
