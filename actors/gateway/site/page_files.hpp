// Finds the file behind a page's path, and never one outside the folders that are public. It
// blocks on the disk, so it is not for the sockets' thread.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "cluster-config/config.hpp"

namespace tenure::actors {

inline constexpr std::size_t largest_page_bytes = 256 * config::mib;

struct PageFile {
  // Null if the path names a folder and lacks the slash at its end.
  std::shared_ptr<std::FILE> file;
  std::size_t size = 0;
  std::string content_type;
  // In quotes.
  std::string etag;
};

class PageFiles {
 public:
  explicit PageFiles(const config::Config& config);

  // `path` is as the client sent it. Whatever may not be served is `unknown_op`, like what is not
  // there; a file over the limit is `too_large`.
  Result<PageFile> open(std::string_view path) const;
  // The NAME of each /games/NAME/ that has an index.html.
  std::set<std::string> playable_games() const;
  // A page of links to those, and to the console.
  std::string index() const;

 private:
  std::optional<std::filesystem::path> folder_of(const std::string& name) const;

  const config::Config* config_;
  std::filesystem::path games_folder_;
};

}  // namespace tenure::actors
