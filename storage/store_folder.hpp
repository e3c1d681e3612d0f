// The folder of a store, locked against other processes, and the small files that say what it
// holds. Calls throw DiskFailure, Damage or std::filesystem::filesystem_error.
#pragma once

#include "storage/files.hpp"
#include "storage/identity.hpp"

namespace tenure::storage {

// Kept in two files, either of which is enough.
struct NodeFile {
  std::uint64_t format = 0;
  Identity identity;
  // Of the state (storage/state/state.hpp).
  std::uint64_t generation = 1;
  Timestamp purged_at = 0;

  static auto fields(auto& self) {
    return std::tie(self.format, self.identity, self.generation, self.purged_at);
  }
};

class StoreFolder {
 public:
  enum class Holds { nothing, older_format, store };

  // Creates the folder if need be. Refuses one of a newer format, and leaves it untouched.
  static Result<std::shared_ptr<StoreFolder>> lock(const Path& folder);
  StoreFolder(Path folder, File lock) : path_(std::move(folder)), lock_(std::move(lock)) {}

  const Path& path() const { return path_; }
  // A store whose making was interrupted is nothing. One that lacks some files is still a store.
  static Holds contents_of(const Path& folder);
  static NodeFile read_node(const Path& folder);
  void write_node(const NodeFile& node) const;

  // Drops all files of this format. Until `finish`, the folder then holds nothing, or still its
  // store of an older format.
  void begin() const;
  void finish() const;
  // For a store that has been found whole: removes what a crash has left, and mends its small
  // files.
  void tidy(const NodeFile& node) const;

 private:
  Path path_;
  File lock_;
};

// Renames a store to STORE.damaged-N, and gives that.
Path set_aside(const Path& store);
std::vector<Path> stores_set_aside(const Path& store);

}  // namespace tenure::storage
