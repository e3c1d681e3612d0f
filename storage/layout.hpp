// The format's version, and how numbers and rows are named. docs/internals/storage.md describes the
// format. Numbers in keys are big-endian, so that keys sort by them.
#pragma once

#include <endian.h>
#include <string_view>

#include "storage/commit.hpp"

namespace tenure::storage {

inline constexpr std::uint64_t format_version = 3;

inline void append_number(std::string& key, std::uint64_t number, int bytes = 8) {
  const std::uint64_t big_endian = htobe64(number);
  key.append(reinterpret_cast<const char*>(&big_endian) + (8 - bytes), bytes);
}

inline std::uint64_t read_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

// A shard's index of alarms is the rows of this actor, each named by 8 bytes of due time and the
// key of the actor that is due.
inline constexpr std::string_view alarm_index;
inline constexpr std::size_t due_time_bytes = 8;

// After the name of every row, which starts with a letter.
inline constexpr std::string_view end_of_rows = "\xff";

// A shard's state as a flat list, which is how snapshots and backups carry it.
struct StateRow {
  // In place of a value, a row may say what damage has destroyed.
  enum class Lost {
    nothing,
    // The rows from this one up to the one that `value` names. From the actor's own key: all of it.
    rows,
    // Any actors from `key` up to the key in `value`.
    actors,
  };

  std::string key;
  std::string value;
  Lost lost = Lost::nothing;

  bool operator==(const StateRow&) const = default;
  static auto fields(auto& self) { return std::tie(self.key, self.value, self.lost); }
};

inline constexpr std::size_t actor_length_bytes = 2;

// The key of the actor's seq, which starts the keys of its rows.
inline std::string state_key(std::string_view actor) {
  std::string key;
  append_number(key, actor.size(), actor_length_bytes);
  return key.append(actor);
}

struct StateKey {
  std::string_view actor;
  // Empty for an actor's seq.
  std::string_view row;

  // The actor that the row is about, which for an alarm is the one that is due.
  std::string_view subject() const {
    return actor == alarm_index ? row.substr(std::min(row.size(), due_time_bytes)) : actor;
  }
};

// Nothing if it is not the key of a StateRow.
inline std::optional<StateKey> split_state_key(std::string_view key) {
  if (key.size() < actor_length_bytes) return std::nullopt;
  const std::size_t length = read_number(key.substr(0, actor_length_bytes));
  key.remove_prefix(actor_length_bytes);
  if (length > key.size()) return std::nullopt;
  return StateKey{key.substr(0, length), key.substr(length)};
}

}  // namespace tenure::storage
