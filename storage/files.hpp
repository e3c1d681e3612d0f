// Files whose calls throw: Damage for one that is missing or that the disk cannot read, and
// DiskFailure for all else.
#pragma once

#include <filesystem>
#include <optional>

#include "storage/failure.hpp"
#include "support/process/descriptor.hpp"

namespace tenure::storage {

using Path = std::filesystem::path;

// Reads are safe from any thread.
class File {
 public:
  // `flags` are those of open(2).
  File(Path path, int flags);

  const Path& path() const { return path_; }
  int descriptor() const { return descriptor_.get(); }
  std::uint64_t size() const;
  // Fewer bytes at the end of the file.
  std::string read(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;
  void sync() const;
  // For a call that has set errno.
  [[noreturn]] void fail(const char* verb) const;

 private:
  Path path_;
  process::Descriptor descriptor_;
};

std::string read_whole(const Path& file);
// A power cut leaves the old contents or the new ones.
void replace_file(const Path& file, std::string_view bytes);
// Makes new, renamed and deleted files of that folder outlast a power cut.
void sync_folder(const Path& folder);
void make_folders(const Path& folder);
void rename_durably(const Path& from, const Path& to);

// Appends a hash, and gives it. `seed` ties the bytes to their place.
std::uint64_t seal(std::string& bytes, std::uint64_t seed = 0);
// The bytes without their hash, if it fits them.
std::optional<std::string_view> unsealed(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace tenure::storage
