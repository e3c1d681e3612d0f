#include "actors/kinds/world/history/archive_reader.hpp"

#include "actors/kinds/world/history/archive_rows.hpp"
#include "game/world/model.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

using PartBytes = Result<std::optional<std::string>>;

Error damaged_part(std::string_view part, Seq keyframe) {
  return {Code::corrupt, "the part " + quote(part) + " of the snapshot at step " +
                             std::to_string(keyframe.value) + " is damaged"};
}

// None if the part has not been overwritten since the keyframe.
std::optional<PartBytes> kept_version(OwnRows& rows, std::string_view part, Seq keyframe) {
  const std::string wanted = archive_rows::version(part, keyframe);
  std::optional<PartBytes> found;
  rows.scan(Table::history, wanted, [&](auto name, auto value) {
    if (name.size() != wanted.size() || !name.starts_with(archive_rows::versions_of(part))) {
      return false;
    }
    const std::string_view stored = value.value_or("");
    if (stored.starts_with(archive_rows::present)) {
      found.emplace(std::optional<std::string>(stored.substr(1)));
    } else if (stored.starts_with(archive_rows::absent)) {
      found.emplace();
    } else {
      found.emplace(damaged_part(part, keyframe));
    }
    return false;
  });
  return found;
}

// The first part that has a kept version in a row from `first` on.
std::optional<std::string> next_kept_part(OwnRows& rows, const std::string& first) {
  std::optional<std::string> part;
  rows.scan(Table::history, first, [&](auto name, auto /*value*/) {
    if (name.starts_with('v') && name.size() > archive_rows::version_suffix_bytes) {
      part = name.substr(1, name.size() - 1 - archive_rows::version_suffix_bytes);
    }
    return false;
  });
  return part;
}

}  // namespace

std::optional<Seq> ArchiveReader::keyframe_from(Seq first) {
  std::optional<Seq> found;
  rows_->scan(Table::history, archive_rows::index(first), [&](auto name, auto /*value*/) {
    if (!name.starts_with('i')) return false;
    if (name.size() == archive_rows::index_prefix_bytes)
      found = Seq{storage::read_number(name.substr(1))};
    return !found;
  });
  return found;
}

std::optional<Seq> ArchiveReader::keyframe_up_to(Seq last) {
  std::optional<Seq> found;
  rows_->scan(Table::history, archive_rows::descending(last), [&](auto name, auto /*value*/) {
    if (name.starts_with('k')) found = Seq{~storage::read_number(name.substr(1))};
    return false;
  });
  return found;
}

Seq ArchiveReader::first_replayable() {
  const LogExtent log = rows_->extent();
  if (log.first.value == 0) return log.first;
  const std::optional<Seq> oldest = keyframe_from(Seq{log.first.value - 1});
  return std::max(log.first, oldest.value_or(log.snapshot.value_or(log.first)));
}

Result<Seq> ArchiveReader::first_with_chunks() {
  const Result<std::optional<std::string>> row =
      rows_->get(Table::history, archive_rows::chunk_floor);
  if (!row) return row.error();
  return *row ? unpack<Seq>(**row) : Seq{};
}

std::optional<Seq> ArchiveReader::keyframe_for(Seq to) {
  const std::optional<Seq> snapshot = rows_->extent().snapshot;
  return snapshot && *snapshot <= to ? snapshot : keyframe_up_to(to);
}

Status ArchiveReader::read_parts(Seq keyframe, const Restore& restore) {
  std::set<std::string, std::less<>> overwritten;
  const std::string past_chunks = "v" + archive_rows::chunk_part("\xFF");
  // The live snapshot's own parts have not been overwritten.
  std::optional<std::string> part;
  if (keyframe != rows_->extent().snapshot) part = next_kept_part(*rows_, "v");
  while (part) {
    const bool is_chunk = game::chunk_key_of(*part).has_value();
    if (const auto kept = is_chunk ? std::nullopt : kept_version(*rows_, *part, keyframe)) {
      if (!*kept) return kept->error();
      if (const std::optional<std::string>& bytes = **kept) {
        if (Status restored = restore(*part, *bytes); !restored) return restored;
      }
      overwritten.insert(*part);
    }
    part = next_kept_part(*rows_, is_chunk ? past_chunks : archive_rows::after_versions(*part));
  }
  Status status;
  rows_->scan(Table::snapshot, "", [&](auto name, auto value) {
    if (overwritten.contains(name)) return true;
    status = value ? restore(name, *value) : Status(damaged_part(name, keyframe));
    return status.ok();
  });
  return status;
}

Result<std::optional<std::string>> ArchiveReader::read_chunk(Seq keyframe, std::string_view key) {
  const std::string part = archive_rows::chunk_part(key);
  if (std::optional<PartBytes> kept = kept_version(*rows_, part, keyframe)) return *std::move(kept);
  PartBytes live = rows_->get(Table::chunks, key);
  if (!live) return damaged_part(part, keyframe);
  return live;
}

std::set<std::string> ArchiveReader::chunk_keys(const std::string& after, std::size_t most) {
  std::set<std::string> keys;
  rows_->scan(Table::chunks, after + '\0', [&](auto key, auto /*value*/) {
    keys.emplace(key);
    return keys.size() < most;
  });
  std::string part = archive_rows::chunk_part(after);
  for (std::size_t n = 0; n < most; ++n) {
    part = next_kept_part(*rows_, archive_rows::after_versions(part)).value_or("");
    const std::optional<std::string_view> key = game::chunk_key_of(part);
    if (!key) break;
    keys.emplace(*key);
    if (keys.size() > most) keys.erase(std::prev(keys.end()));
  }
  return keys;
}

}  // namespace tenure::actors
