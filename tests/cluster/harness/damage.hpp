// What a bad disk does to a store's files.
#pragma once

#include <filesystem>
#include <random>
#include <vector>

namespace tenure::testing {

struct Harm {
  enum class Kind { flip_bit, zero_page, cut, remove };

  Kind kind = Kind::flip_bit;
  std::filesystem::path file;
  // Of the byte whose bit is flipped, of any byte in the page of 4 KiB, or of the new end.
  std::uint64_t offset = 0;
  unsigned bit = 0;

  // Does nothing to a file that has gone, or that ends before the offset.
  void inflict() const;
  // "a bit flipped at byte 17 of FILE".
  std::string describe() const;
};

// Every file under the folder whose name starts and ends so, in order. Files may come and go
// meanwhile.
std::vector<std::filesystem::path> files_like(const std::filesystem::path& folder,
                                              std::string_view start, std::string_view end = "");

// At a random place of one of these files, of which there is one at least. Half the time each byte
// is as likely as any other, and half the time each file, so that small files are hit too.
Harm random_harm(Harm::Kind kind, const std::vector<std::filesystem::path>& files,
                 std::mt19937_64& random);

}  // namespace tenure::testing
