// RocksDB's own log, LOG in its folder. RocksDB's logger aborts the process on the line
// after one that a full disk refused; this one drops such lines, so the store reports the failure.
#pragma once

#include <filesystem>
#include <memory>

namespace rocksdb {
class Logger;
}

namespace tenure::storage {

// Past 4 MiB the file moves to LOG.1. Safe from any thread.
std::shared_ptr<rocksdb::Logger> open_info_log(const std::filesystem::path& directory);
// For a RocksDB whose folder must not change.
std::shared_ptr<rocksdb::Logger> no_info_log();

}  // namespace tenure::storage
