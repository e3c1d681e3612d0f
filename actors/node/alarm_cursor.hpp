// The router's place in one shard's index of alarms. An actor in memory keeps its own time, so the
// index is read only after a takeover, and when the alarm of an evicted actor is due.
#pragma once

#include "actors/durable/rows/rows.hpp"
#include "storage/layout.hpp"

namespace tenure::actors {

class AlarmCursor {
 public:
  // For an actor that leaves memory with that entry in the index.
  void expect(Timestamp due) {
    const std::string row = numbered(static_cast<std::uint64_t>(due));
    if (!next_ || row < *next_) next_ = row;
  }

  // Passes a batch of the due actors' keys to `ring`, which returns false to be asked again later.
  void advance(const storage::Database& database, ShardId shard, Timestamp now, const auto& ring) {
    if (!next_ || due_of(*next_) > now || now < retry_at_) return;
    std::size_t left = batch;
    const std::string from = *std::exchange(next_, std::nullopt);
    const auto visit = [&](std::string_view row, std::string_view /*value*/) {
      if (left-- > 0 && due_of(row) <= now && ring(row.substr(storage::due_time_bytes)))
        return true;
      next_ = row;
      return false;
    };
    try {
      database.scan(shard, storage::ActorKey(storage::alarm_index), from, storage::end_of_rows,
                    visit);
    } catch (const storage::Damage&) {
      // The store makes the index again, or another copy takes the shard.
      next_ = from;
      retry_at_ = now + mend_time;
    }
  }

 private:
  static constexpr std::size_t batch = 16;
  static constexpr Timestamp mend_time = 1000;

  static Timestamp due_of(std::string_view row) {
    return static_cast<Timestamp>(storage::read_number(row.substr(0, storage::due_time_bytes)));
  }

  // No row before this one belongs to an actor that is out of memory.
  std::optional<std::string> next_ = numbered(0);
  Timestamp retry_at_ = 0;
};

}  // namespace tenure::actors
