// The rows of Table::history, for Archive and ArchiveReader.
#pragma once

#include "actors/durable/rows/rows.hpp"

namespace tenure::actors::archive_rows {

// The first step whose chunks can be replayed, after a drop that was too large to keep.
inline constexpr std::string_view chunk_floor = "c";

// By keyframe, oldest first. With no part it is the keyframe, and holds its time. With one it is
// empty, and says that the part is kept under that keyframe.
inline std::string index(Seq keyframe, std::string_view part = {}) {
  return ("i" + numbered(keyframe.value)).append(part);
}
inline constexpr std::size_t index_prefix_bytes = 9;

// An `Archive::Weights`.
inline constexpr std::string_view weights = "t";

// By keyframe, newest first: the bytes of history that had been written before it, or empty for 0.
inline std::string descending(Seq keyframe) {
  return "k" + numbered(~keyframe.value);
}

// By part and then keyframe: a mark, and for `present` the part's bytes.
inline std::string versions_of(std::string_view part) {
  return std::string("v").append(part) + '\0';
}
inline std::string version(std::string_view part, Seq keyframe) {
  return versions_of(part) + numbered(keyframe.value);
}
// Past every version of the part.
inline std::string after_versions(std::string_view part) {
  return versions_of(part) + '\1';
}
inline constexpr std::size_t version_suffix_bytes = 9;
inline constexpr char present = '+';
inline constexpr char absent = '-';
inline constexpr char damaged = '!';

// As game/state/tree.hpp names the part.
inline std::string chunk_part(std::string_view key) {
  return std::string("chunk/").append(key);
}

}  // namespace tenure::actors::archive_rows
