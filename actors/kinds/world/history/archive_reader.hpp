// ArchiveReader: a world's parts as they were at a keyframe, from the rows that Archive writes.
// Damaged rows give `corrupt`.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

class ArchiveReader {
 public:
  // `rows` must outlive it.
  explicit ArchiveReader(OwnRows& rows) : rows_(&rows) {}

  // The oldest keyframe from that step on, and the newest up to it.
  std::optional<Seq> keyframe_from(Seq first);
  std::optional<Seq> keyframe_up_to(Seq last);

  // The oldest step that can be replayed, and the oldest that can be with its chunks.
  Seq first_replayable();
  Result<Seq> first_with_chunks();
  // Where a replay to that step starts. None for the empty world before step 0.
  std::optional<Seq> keyframe_for(Seq to);
  // Gives every part but the chunks to `restore`, until that fails.
  using Restore = std::function<Status(std::string_view name, std::string_view bytes)>;
  Status read_parts(Seq keyframe, const Restore& restore);
  Result<std::optional<std::string>> read_chunk(Seq keyframe, std::string_view key);
  // The first `most` keys after `after` that may have been a chunk's at some keyframe.
  std::set<std::string> chunk_keys(const std::string& after, std::size_t most);

 private:
  OwnRows* rows_;
};

}  // namespace tenure::actors
