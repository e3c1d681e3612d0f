#include "tests/chaos/run/disk.hpp"

#include <sys/stat.h>
#include <algorithm>
#include <fstream>
#include <random>
#include <stdexcept>

#include "tests/cluster/harness/damage.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::chaos {
namespace {

constexpr std::size_t sector_bytes = 512;

// What stays of the writes that were not synced.
enum class Remains { nothing, beginning, some_sectors };

// Where the bytes that stay without a gap end.
std::size_t tear(std::size_t from, std::size_t end, Remains remains, std::mt19937_64& random) {
  return remains == Remains::nothing || from == end ? from : from + (random() % (end - from));
}

// For a file that is only appended to. Gives the number of bytes lost.
std::int64_t lose_tail(std::string& bytes, const Unsynced& note, Remains remains,
                       std::mt19937_64& random) {
  const std::size_t size = bytes.size();
  const std::size_t from = std::min(static_cast<std::size_t>(note.written_from), size);
  bytes.resize(tear(from, size, remains, random));
  return static_cast<std::int64_t>(size - bytes.size());
}

// A record replaces zeros that the disk already has, so its sectors arrive in any order. The file's
// length may be the old one too, which undoes the zeros written ahead, or their removal.
std::int64_t lose_record(std::string& bytes, const Unsynced& note, Remains remains,
                         std::mt19937_64& random) {
  const auto zeros = [&] { return std::ranges::count(bytes, '\0'); };
  const std::int64_t before = std::ssize(bytes) - zeros();
  const std::size_t from = std::min(static_cast<std::size_t>(note.written_from), bytes.size());
  const std::size_t end = std::max(from, bytes.find_last_not_of('\0') + 1);
  const bool is_scattered = remains == Remains::some_sectors;
  for (std::size_t at = is_scattered ? from : tear(from, end, remains, random); at < end;) {
    const std::size_t count = std::min(end - at, sector_bytes - (at % sector_bytes));
    if (!is_scattered || random() % 2 == 0) bytes.replace(at, count, count, '\0');
    at += count;
  }
  if (random() % 2 == 0) bytes.resize(static_cast<std::size_t>(note.synced_size));
  return before - (std::ssize(bytes) - zeros());
}

}  // namespace

Disk::Disk(std::filesystem::path data, std::filesystem::path shared)
    : data_(std::move(data)), shared_(std::move(shared)) {
  wipe();
}

// In place, because the node has the file mapped.
void Disk::set(DiskCondition condition) const {
  std::fstream file(shared_ / condition_file, std::ios::in | std::ios::out);
  if (!file.put(static_cast<char>(condition)).flush()) {
    throw std::runtime_error("cannot write in " + shared_.string());
  }
}

std::filesystem::path Disk::store() const {
  return std::filesystem::weakly_canonical(data_ / "store");
}

std::int64_t Disk::take_stalls() const {
  const std::string stalls = testing::read_file(shared_ / stalls_file);
  std::filesystem::remove(shared_ / stalls_file);
  return std::ssize(stalls);
}

// What a power cut leaves is on the disk, so the note goes.
Unsynced Disk::take_note(const std::filesystem::path& file) const {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) throw std::runtime_error("cannot find " + file.string());
  const std::filesystem::path path = shared_ / std::to_string(status.st_ino);
  Unsynced note;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&note), sizeof note);
  std::filesystem::remove(path);
  // An empty file may have the note of a deleted one.
  return status.st_size == 0 ? Unsynced() : note;
}

void Disk::lose_unsynced(std::uint64_t dice, Losses& losses) const {
  std::mt19937_64 random(dice);
  const auto remains = static_cast<Remains>(random() % 3);
  const bool loses_mark = random() % 4 != 0;
  for (const std::filesystem::path& file : testing::files_like(store(), "")) {
    const Unsynced note = take_note(file);
    if (note.synced_size < 0) continue;
    const std::string name = file.filename();
    std::string bytes = testing::read_file(file);
    if (name.starts_with("log-")) {
      losses.log_bytes += lose_record(bytes, note, remains, random);
    } else if (name != mark_file) {
      losses.other_bytes += lose_tail(bytes, note, remains, random);
    } else if (bytes.size() > note.synced_bytes.size()) {
      throw std::runtime_error(file.string() + " has outgrown Unsynced::synced_bytes");
    } else if (loses_mark) {
      // It lies in one sector, so it is never torn.
      bytes.assign(note.synced_bytes.data(), static_cast<std::size_t>(note.synced_size));
      ++losses.marks;
    }
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
      throw std::runtime_error("cannot write " + file.string());
    }
  }
}

void Disk::wipe() const {
  std::filesystem::remove_all(data_);
  std::filesystem::remove_all(shared_);
  std::filesystem::create_directories(shared_);
  std::ofstream(shared_ / condition_file).put(static_cast<char>(DiskCondition::sound));
}

}  // namespace tenure::chaos
