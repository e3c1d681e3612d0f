// The file that a managed member writes its output to. The member writes it directly, so it never
// waits for its node. One thread at a time.
#pragma once

#include <filesystem>

#include "support/process/descriptor.hpp"
#include "wire/error.hpp"

namespace tenure::lease {

class MemberLog {
 public:
  static constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 20U;

  static Result<MemberLog> open(const std::filesystem::path& file);

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return output_.get(); }

  // Past `most_bytes`, moves the content to `<file>.1`, replacing what was there.
  void trim();
  // Call before each run of the member.
  void mark() { marked_ = size(); }
  // The last 64 KiB at most of what was written since `mark`.
  std::string since_mark() const;

 private:
  MemberLog(std::filesystem::path file, process::Descriptor output)
      : path_(std::move(file)), output_(std::move(output)) {}

  std::uintmax_t size() const;

  std::filesystem::path path_;
  process::Descriptor output_;
  std::uintmax_t marked_ = 0;
};

}  // namespace tenure::lease
