// Turns RocksDB's errors into the store's. Only files that call RocksDB include it.
#pragma once

#include <rocksdb/status.h>
#include <system_error>

#include "storage/failure.hpp"

namespace tenure::storage {

inline void check_write(const rocksdb::Status& status) {
  if (!status.ok()) throw DiskFailure(status.ToString());
}

// A lack of memory, descriptors or rights is no damage. RocksDB gives errno only as its text.
inline void check_read(const rocksdb::Status& status) {
  if (status.ok()) return;
  const std::string text = status.ToString();
  const auto is_caused_by = [&](int error) {
    return text.ends_with(std::generic_category().message(error));
  };
  const bool is_passing = status.IsIOError() && !status.IsPathNotFound() && !is_caused_by(ENOENT) &&
                          !is_caused_by(EIO) && !is_caused_by(EBADMSG) && !is_caused_by(EUCLEAN);
  if (is_passing) throw DiskFailure(text);
  throw Damage(text);
}

}  // namespace tenure::storage
