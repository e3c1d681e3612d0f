#include "tests/cluster/harness/damage.hpp"

#include <algorithm>
#include <fstream>

namespace tenure::testing {
namespace {

constexpr std::uint64_t harmed_page_bytes = 4096;

std::uint64_t size_if_there(const std::filesystem::path& file) {
  std::error_code gone;
  const std::uintmax_t size = std::filesystem::file_size(file, gone);
  return gone ? 0 : size;
}

}  // namespace

void Harm::inflict() const {
  std::error_code gone;
  if (kind == Kind::remove) return void(std::filesystem::remove(file, gone));
  const std::uint64_t size = size_if_there(file);
  if (offset >= size) return;
  if (kind == Kind::cut) return std::filesystem::resize_file(file, offset, gone);
  std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary);
  if (kind == Kind::flip_bit) {
    const int old = bytes.seekg(static_cast<std::streamoff>(offset)).get();
    bytes.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(old ^ (1 << bit)));
    return;
  }
  const std::uint64_t start = offset - (offset % harmed_page_bytes);
  bytes.seekp(static_cast<std::streamoff>(start))
      << std::string(std::min(harmed_page_bytes, size - start), '\0');
}

std::string Harm::describe() const {
  const std::string place = " at byte " + std::to_string(offset) + " of " + file.string();
  if (kind == Kind::flip_bit) return "a bit flipped" + place;
  if (kind == Kind::zero_page) return "a page zeroed" + place;
  return kind == Kind::cut ? "a cut" + place : "the deletion of " + file.string();
}

std::vector<std::filesystem::path> files_like(const std::filesystem::path& folder,
                                              std::string_view start, std::string_view end) {
  std::vector<std::filesystem::path> files;
  std::error_code gone;
  for (std::filesystem::recursive_directory_iterator at(folder, gone), none; !gone && at != none;
       at.increment(gone)) {
    const std::string name = at->path().filename();
    std::error_code unknown;
    if (at->is_regular_file(unknown) && name.starts_with(start) && name.ends_with(end)) {
      files.push_back(at->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Harm random_harm(Harm::Kind kind, const std::vector<std::filesystem::path>& files,
                 std::mt19937_64& random) {
  std::vector<std::uint64_t> ends;
  ends.reserve(files.size());
  for (const auto& file : files)
    ends.push_back((ends.empty() ? 0 : ends.back()) + size_if_there(file) + 1);
  const std::size_t chosen =
      random() % 2 == 0
          ? random() % files.size()
          : static_cast<std::size_t>(std::ranges::upper_bound(ends, random() % ends.back()) -
                                     ends.begin());
  const std::uint64_t size = std::max<std::uint64_t>(size_if_there(files[chosen]), 1);
  return {kind, files[chosen], random() % size, static_cast<unsigned>(random() % 8)};
}

}  // namespace tenure::testing
