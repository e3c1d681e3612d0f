#include "tests/disks/kit/files.hpp"

#include <algorithm>

#include "storage/backup/backup_file.hpp"
#include "tests/cluster/harness/expect.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {

Fingerprints fingerprints(const Path& folder) {
  Fingerprints found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string bytes = entry.is_regular_file() ? read_file(entry.path()) : "";
    found[entry.path().lexically_relative(folder)] =
        std::to_string(bytes.size()) + " " + std::to_string(std::hash<std::string>()(bytes));
  }
  return found;
}

void copy_over(const Path& from, const Path& to) {
  std::filesystem::remove_all(to);
  std::filesystem::create_directories(to);
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

Harm harm_to_log(Harm::Kind kind, const Path& data) {
  Harm harm{kind};
  for (const Path& file : files_like(data / "store", "log-", ".log")) {
    // A running node writes zeros ahead.
    const std::uint64_t middle = (read_file(file).find_last_not_of('\0') + 1) / 2;
    if (middle > harm.offset) harm = {kind, file, middle};
  }
  if (harm.file.empty()) throw std::runtime_error(data.string() + " has no log");
  return harm;
}

std::vector<Path> flip_in_tables(const Path& data, std::string_view text) {
  // Compression may have replaced any one piece by a reference.
  constexpr std::size_t piece_bytes = 16;
  std::vector<Path> harmed;
  for (const Path& file : files_like(data / "store", "", ".sst")) {
    const std::string bytes = read_file(file);
    for (std::size_t start = 0; start + piece_bytes <= text.size(); start += piece_bytes) {
      const std::string_view piece = text.substr(start, piece_bytes);
      for (auto at = bytes.find(piece); at != std::string::npos; at = bytes.find(piece, at + 1)) {
        Harm{Harm::Kind::flip_bit, file, at}.inflict();
        if (harmed.empty() || harmed.back() != file) harmed.push_back(file);
      }
    }
  }
  if (harmed.empty()) throw std::runtime_error("no table file has " + std::string(text));
  return harmed;
}

std::vector<storage::StateRow> rows_of_backup(const Path& file) {
  storage::BackupReader reader = or_throw(storage::BackupReader::open(file));
  std::vector<storage::StateRow> all;
  for (auto rows = or_throw(reader.next_rows()); !rows.empty();
       rows = or_throw(reader.next_rows())) {
    std::ranges::move(rows, std::back_inserter(all));
  }
  return all;
}

}  // namespace tenure::testing
