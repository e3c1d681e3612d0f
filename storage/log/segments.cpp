#include "storage/log/segments.hpp"

#include <fcntl.h>
#include <array>
#include <charconv>

#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::storage {
namespace {

constexpr std::string_view segment_prefix = "log-";
constexpr std::size_t segment_digits = 12;

Damage damaged_at(const Path& file, std::uint64_t offset, const std::string& evidence = "") {
  return Damage{file.string() + " is damaged or cut at byte " + std::to_string(offset) + evidence};
}

// Gives the offset after the last record that follows on from `next`.
std::size_t read_records(std::string_view bytes, replication::StoreId store, std::uint64_t& next,
                         const std::function<void(const LogRecord&)>& visit) {
  for (std::size_t offset = 0;; ++next) {
    const std::optional<LogRecord> record = record_at(bytes, offset, store);
    if (!record || record->number != next) return offset;
    if (visit) visit(*record);
    offset = record->end;
  }
}

}  // namespace

std::string LogMark::bytes() const {
  std::string bytes;
  for (const std::uint64_t field : {first, last, flushed, std::uint64_t{settled ? 1U : 0U}}) {
    append_number(bytes, field);
  }
  seal(bytes, store.value);
  return bytes;
}

LogMark LogMark::read(const Path& folder, replication::StoreId store) {
  const std::string bytes = read_whole(file_in(folder));
  if (bytes.size() != LogMark().bytes().size() || !unsealed(bytes, store.value)) {
    throw Damage(file_in(folder).string() + " is damaged");
  }
  const auto field = [&](std::size_t place) { return read_number(bytes.substr(place * 8, 8)); };
  return {store, field(0), field(1), field(2), field(3) != 0};
}

Path segment_path(const Path& folder, std::uint64_t first_record) {
  std::string number = std::to_string(first_record);
  number.insert(0, segment_digits - std::min(segment_digits, number.size()), '0');
  return folder / (std::string(segment_prefix) + number + ".log");
}

std::map<std::uint64_t, Path> segment_files(const Path& folder) {
  std::map<std::uint64_t, Path> files;
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.filename();
    if (!name.starts_with(segment_prefix)) continue;
    std::uint64_t first = 0;
    std::from_chars(name.data() + segment_prefix.size(), name.data() + name.size(), first);
    if (file == segment_path(folder, first)) files.emplace(first, file);
  }
  return files;
}

std::string read_item(const Segments& segments, Location location) {
  const auto after = segments.upper_bound(location.address);
  if (after == segments.begin()) throw Damage("the log lacks its oldest file");
  const auto& [start, segment] = *std::prev(after);
  std::string bytes = segment.file->read(location.address - start, location.size);
  if (Location::of(bytes, 0).checksum != location.checksum) {
    throw damaged_at(segment.file->path(), location.address - start);
  }
  return bytes;
}

replication::Entry read_entry(const Segments& segments, Location location) {
  const std::string bytes = read_item(segments, location);
  const auto entry = std::get<LogItem::Entry>((*unpack<LogItem>(bytes)).what);
  return {entry.position,
          entry.payload ? std::make_shared<const std::string>(*entry.payload) : nullptr};
}

ScannedLog scan_log(const Path& folder, const LogMark& mark, const RecordVisitor& visit) {
  std::map<std::uint64_t, Path> files = segment_files(folder);
  // Older ones were about to be deleted.
  files.erase(files.begin(), files.lower_bound(mark.first));
  ScannedLog log;
  std::uint64_t next = mark.first;
  std::uint64_t address = 0;
  // Why record `next` is not where it should be.
  Damage gap(segment_path(folder, next).string() + " is missing");
  for (const auto& [first, path] : files) {
    if (first != next) throw Damage(gap);
    const auto file = std::make_shared<const File>(path, O_RDONLY);
    const std::string bytes = file->read(0, file->size());
    const std::size_t end = read_records(bytes, mark.store, next,
                                         [&](const LogRecord& record) { visit(record, address); });
    if (record_from(bytes, end, mark.store)) {
      throw damaged_at(path, end, ", and has whole records after that");
    }
    gap = damaged_at(path, end,
                     end == 0 || bytes.find_first_not_of('\0', end) != std::string::npos
                         ? ""
                         : ", or " + segment_path(folder, next).string() + " is missing");
    if (end > 0) log.segments.emplace(address, Segment{first, end, file});
    address += end;
  }
  if (next <= mark.last || log.segments.empty()) throw Damage(gap);
  log.last_record = next - 1;
  return log;
}

void check_segment(const Segment& segment, replication::StoreId store) {
  const File file(segment.file->path(), O_RDONLY);
  std::uint64_t next = segment.first_record;
  const std::size_t end = read_records(file.read(0, segment.size), store, next, {});
  if (end != segment.size) throw damaged_at(file.path(), end);
}

}  // namespace tenure::storage
