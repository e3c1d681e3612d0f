#include "actors/kinds/world/history/archive.hpp"

#include <algorithm>

#include "actors/kinds/world/history/archive_rows.hpp"
#include "actors/kinds/world/history/redaction.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// A replay folds about this much. A trim, which costs a range deletion, takes at least as many
// steps.
constexpr std::uint64_t keyframe_steps = 512;
constexpr std::size_t keyframe_log_bytes = std::size_t{1} << 20;
// Steps outlast their retention by up to this fraction of it.
constexpr int retention_slack = 4;
// So that a retention that was lowered is reached over several commits.
constexpr int most_keyframes_trimmed = 64;
constexpr std::size_t most_dropped_bytes_kept = std::size_t{8} << 20;
constexpr std::uint64_t weights_precision = std::uint64_t{64} << 10;
// What a kept part costs besides its bytes.
constexpr std::size_t kept_part_overhead = 64;

}  // namespace

void Archive::load() {
  if (std::exchange(loaded_, true)) return;
  const LogExtent log = rows_->extent();
  if (const std::optional<Seq> newest = ArchiveReader(*rows_).keyframe_up_to(log.next)) {
    newest_ = keyframe_from(*newest).value_or(Keyframe{*newest});
  }
  next_floor_ = keyframe_from(log.first.next());
  const Result<std::optional<std::string>> row = rows_->get(Table::history, archive_rows::weights);
  const Result<Weights> stored = unpack<Weights>(row ? row->value_or("") : "");
  const std::uint64_t at_newest = newest_ ? newest_->written : 0;
  weights_ = stored ? *stored : Weights{at_newest, next_floor_ ? next_floor_->written : at_newest};
  weights_.written = std::max(weights_.written, at_newest);
  stored_weights_ = weights_;
  log_bytes_ = weights_.written - at_newest;
}

std::optional<Archive::Keyframe> Archive::keyframe_from(Seq first) {
  const std::optional<Seq> seq = ArchiveReader(*rows_).keyframe_from(first);
  if (!seq) return std::nullopt;
  const auto index = rows_->get(Table::history, archive_rows::index(*seq));
  const Result<Timestamp> time = unpack<Timestamp>(index ? index->value_or("") : "");
  std::optional<Keyframe> found = Keyframe{*seq, time ? *time : snapshot_time()};
  const auto row = rows_->get(Table::history, archive_rows::descending(found->seq));
  const Result<std::uint64_t> written = unpack<std::uint64_t>(row ? row->value_or("") : "");
  if (written) found->written = *written;
  return found;
}

Timestamp Archive::snapshot_time() {
  if (snapshot_time_) return *snapshot_time_;
  const Result<std::optional<std::string>> row = rows_->get(Table::snapshot, "clock");
  const Result<Value> clock = from_msgpack(row ? row->value_or("") : "", trusted_limits);
  const auto* time = clock ? (*clock)["time"].get_if<std::int64_t>() : nullptr;
  return snapshot_time_.emplace(time != nullptr ? *time : 0);
}

bool Archive::is_stale(const Retention& retention, Timestamp now) {
  if (rows_->extent().bytes_since_snapshot > retention.bytes / retention_slack) return true;
  return retention.age.count() > 0 &&
         now - snapshot_time() > retention.age.count() / retention_slack;
}

bool Archive::is_keyframe_due(const LogExtent& log, const std::optional<Retention>& retention) {
  if (!log.snapshot || (newest_ && newest_->seq == *log.snapshot)) return false;
  // Nothing older than this snapshot can be rebuilt.
  if (!newest_ && log.first.value > 0) return true;
  const Keyframe last = newest_.value_or(Keyframe{});
  if (retention && retention->age.count() > 0 &&
      snapshot_time() - last.time > retention->age.count() / retention_slack) {
    return true;
  }
  if (retention && weights_.written - last.written > retention->bytes / retention_slack)
    return true;
  return log_bytes_ >= kept_bytes_ && (log.snapshot->value - last.seq.value >= keyframe_steps ||
                                       log_bytes_ >= keyframe_log_bytes);
}

void Archive::add_keyframe(Seq seq, RowWrites& out) {
  newest_ = {seq, snapshot_time(), weights_.written};
  out.set(Table::history, archive_rows::index(seq), pack(snapshot_time()));
  out.set(Table::history, archive_rows::descending(seq), pack(weights_.written));
  if (!next_floor_ && seq > rows_->extent().first) next_floor_ = newest_;
  kept_.clear();
  kept_bytes_ = log_bytes_ = 0;
  knows_all_kept_ = true;
}

bool Archive::is_kept(const std::string& part) {
  if (kept_.contains(part)) return true;
  if (knows_all_kept_) return false;
  // A damaged row is there too.
  const auto row = rows_->get(Table::history, archive_rows::index(newest_.value().seq, part));
  if (row && !*row) return false;
  kept_.insert(part);
  return true;
}

void Archive::keep(const std::string& part, const Result<std::optional<std::string>>& old,
                   RowWrites& out) {
  std::string value(1, old ? archive_rows::absent : archive_rows::damaged);
  if (old && *old) value = archive_rows::present + **old;
  kept_.insert(part);
  kept_bytes_ += value.size() + kept_part_overhead;
  weights_.written += value.size() + kept_part_overhead;
  const Seq keyframe = newest_.value().seq;
  out.set(Table::history, archive_rows::version(part, keyframe), std::move(value));
  out.set(Table::history, archive_rows::index(keyframe, part), "");
}

void Archive::before_snapshot(const std::vector<game::Part>& parts,
                              const std::optional<Retention>& retention, Timestamp now,
                              std::span<const UserId> forgotten, RowWrites& out) {
  load();
  for (const UserId& user : forgotten) forget(user, out);
  const LogExtent log = rows_->extent();
  if (is_keyframe_due(log, retention)) add_keyframe(log.snapshot.value(), out);
  log_bytes_ += log.bytes_since_snapshot;
  weights_.written += log.bytes_since_snapshot;
  // Apart from `out`, which each read would otherwise search.
  RowWrites kept;
  for (const game::Part& part : parts) {
    if (!newest_) break;
    const std::string name = part.is_chunk ? archive_rows::chunk_part(part.name) : part.name;
    const auto is_owner = [&](const UserId& user) { return is_part_of_user(name, user); };
    if (std::ranges::any_of(forgotten, is_owner) || is_kept(name)) continue;
    auto old = rows_->get(part.is_chunk ? Table::chunks : Table::snapshot, part.name);
    for (const UserId& user : forgotten) {
      if (name == "members" && old && *old) *old = roster_without(user, **old);
    }
    keep(name, old, kept);
  }
  out.append(std::move(kept));
  snapshot_time_ = now;
  if (retention) trim(*retention, now, out);
  // A small world does without the row. What an eviction forgets is under `weights_precision`.
  if (weights_.trimmed != stored_weights_.trimmed ||
      weights_.written - stored_weights_.written >= weights_precision) {
    stored_weights_ = weights_;
    out.set(Table::history, archive_rows::weights, pack(weights_));
  }
}

std::uint64_t Archive::bytes() {
  load();
  return weights_.written - weights_.trimmed + rows_->extent().bytes_since_snapshot;
}

void Archive::forget(const UserId& user, RowWrites& out) {
  RowWrites changed;
  const auto visit_versions = [&](const std::string& part, const auto& visit) {
    const std::string prefix = archive_rows::versions_of(part);
    rows_->scan(Table::history, prefix, [&](auto name, auto value) {
      if (name.starts_with(prefix)) visit(name, value.value_or(""));
      return name.starts_with(prefix);
    });
  };
  for (const std::string& part : parts_of_user(user)) {
    kept_.erase(part);
    visit_versions(part, [&](std::string_view name, std::string_view /*value*/) {
      const Seq keyframe{storage::read_number(name.substr(archive_rows::versions_of(part).size()))};
      changed.set(Table::history, name, std::nullopt);
      changed.set(Table::history, archive_rows::index(keyframe, part), std::nullopt);
    });
  }
  visit_versions("members", [&](std::string_view name, std::string_view value) {
    if (!value.starts_with(archive_rows::present)) return;
    changed.set(Table::history, name,
                archive_rows::present + roster_without(user, value.substr(1)));
  });
  out.append(std::move(changed));
}

void Archive::before_chunk_drop(Seq seq, RowWrites& out) {
  load();
  std::vector<std::pair<std::string, Result<std::optional<std::string>>>> chunks;
  std::size_t bytes = 0;
  rows_->scan(Table::chunks, "", [&](auto key, auto value) {
    auto& chunk = chunks.emplace_back(archive_rows::chunk_part(key), Error{Code::corrupt}).second;
    if (value) chunk = std::optional<std::string>(*value);
    bytes += value.value_or("").size() + kept_part_overhead;
    return bytes <= most_dropped_bytes_kept;
  });
  if (bytes > most_dropped_bytes_kept) {
    return out.set(Table::history, archive_rows::chunk_floor, pack(seq));
  }
  // The live snapshot is about to lose its chunks, so it must become a keyframe to keep them.
  const std::optional<Seq> snapshot = rows_->extent().snapshot;
  if (chunks.empty() || !snapshot) return;
  if (!newest_ || newest_->seq != *snapshot) add_keyframe(*snapshot, out);
  for (const auto& [part, old] : chunks) {
    if (!is_kept(part)) keep(part, old, out);
  }
}

void Archive::trim(const Retention& retention, Timestamp now, RowWrites& out) {
  const LogExtent log = rows_->extent();
  const bool is_long =
      log.next.value - log.first.value >=
      retention.steps + std::max(keyframe_steps, retention.steps / retention_slack);
  const auto has_expired = [&](const Keyframe& keyframe) {
    const std::uint64_t held = weights_.written - weights_.trimmed;
    const bool is_young = now - keyframe.time < retention.min_age.count() &&
                          held <= retention.bytes / retention_slack;
    return held > retention.bytes ||
           (is_long && !is_young && keyframe.seq.value + retention.steps <= log.next.value) ||
           (retention.age.count() > 0 && now - keyframe.time > retention.age.count());
  };
  std::optional<Seq> floor;
  for (int n = 0; n < most_keyframes_trimmed && next_floor_ && has_expired(*next_floor_); ++n) {
    floor = next_floor_->seq;
    weights_.trimmed = std::max(weights_.trimmed, next_floor_->written);
    next_floor_ = keyframe_from(floor->next());
  }
  if (floor) erase_before(*floor, out);
}

void Archive::erase_before(Seq floor, RowWrites& out) {
  const std::string end = archive_rows::index(floor);
  // A re-created world's first keyframe is just before its log.
  const Seq first{std::max<std::uint64_t>(rows_->extent().first.value, 1) - 1};
  RowWrites erased;
  rows_->scan(Table::history, archive_rows::index(first), [&](auto name, auto /*value*/) {
    if (name >= end) return false;
    const Seq keyframe{storage::read_number(name.substr(1, archive_rows::index_prefix_bytes - 1))};
    const std::string_view part = name.substr(archive_rows::index_prefix_bytes);
    erased.set(
        Table::history,
        part.empty() ? archive_rows::descending(keyframe) : archive_rows::version(part, keyframe),
        std::nullopt);
    erased.set(Table::history, name, std::nullopt);
    return true;
  });
  out.append(std::move(erased));
  kept_from_ = floor;
}

}  // namespace tenure::actors
