// CodeStore: the rows of the code actor, which are the releases, the unfinished uploads, and the
// pieces of both. For that actor. Each change goes into `writes`, and an error makes none.
#pragma once

#include "actors/durable/kind.hpp"
#include "actors/kinds/code/releases.hpp"

namespace tenure::actors {

class CodeStore {
 public:
  // `rows` must outlive it.
  explicit CodeStore(OwnRows& rows) : rows_(&rows) {}

  Status restore(std::string_view bytes);

  const std::vector<Release>& releases() const { return index_.releases; }
  // Null if there is none.
  const Release* release_of(std::string_view game) const;

  // Adds to an upload, or with no number starts one. What it has already is not added again.
  Result<CodeBlob> append(std::optional<std::uint64_t> upload, std::uint64_t offset,
                          std::string data, RowWrites& writes);
  Result<std::string> read_upload(std::uint64_t upload);
  void drop_upload(std::uint64_t upload, RowWrites& writes);

  // Makes an upload the game's code, in place of any other, and gives it its time and blob.
  const Release& publish(Release release, std::uint64_t upload, Timestamp now, RowWrites& writes);
  Result<std::string> read_piece(std::uint64_t blob, std::uint64_t piece);

 private:
  // The stored form: add fields at the end.
  struct Index {
    std::uint64_t last_blob = 0;
    std::vector<Release> releases;
    // Oldest first.
    std::vector<CodeBlob> uploads;

    static auto fields(auto& self) { return std::tie(self.last_blob, self.releases, self.uploads); }
  };

  void save(RowWrites& writes) const;

  OwnRows* rows_;
  Index index_;
};

}  // namespace tenure::actors
