// Reads a store of format 2, whose rows include those of format 1: one RocksDB, with the column
// families `default`, `log` and `state`. It changes no file. Calls throw Damage or DiskFailure.
#pragma once

#include <memory>

#include "storage/files.hpp"
#include "storage/identity.hpp"

namespace tenure::storage {

class Database;

// By a file's name: whether it holds data of such a store, and whether it is part of one at all.
bool is_format_2_data(const std::string& name);
bool is_format_2_file(const std::string& name);

class Format2Store {
 public:
  explicit Format2Store(const Path& folder);
  ~Format2Store();

  // None if the first start was killed before it stored anything.
  std::optional<Identity> identity() const;
  // Reads every file, since RocksDB can skip what is damaged and report nothing.
  void check() const;
  // Each shard's fence, its state, and the entries that it had not applied.
  void copy_into(Database& empty) const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace tenure::storage
