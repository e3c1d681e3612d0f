// Reads an actor's rows through the writes that the store has not applied yet.
#pragma once

#include <list>

#include "actors/runtime/journal.hpp"

namespace tenure::actors {

class Overlay final : public OwnRows {
 public:
  explicit Overlay(Rows stored) : stored_(std::move(stored)) {}

  const Rows& stored() const { return stored_; }
  // The journal holds the writes of the turn in progress.
  void watch(Journal& journal) { journal_ = &journal; }
  // The router keeps a commit alive until the store shows it.
  void add(const std::shared_ptr<const storage::Commit>& commit);
  std::size_t unapplied_commits();

  Result<std::optional<std::string>> get(Table table, std::string_view name) override;
  Result<std::vector<std::pair<Seq, std::string>>> events(Seq first, Seq end,
                                                          std::size_t max_bytes) override;

 private:
  using Writes = std::shared_ptr<const std::vector<storage::Write>>;

  // Oldest first. Take them before reading the store, so that none is applied unseen in between.
  std::vector<Writes> unapplied();

  Rows stored_;
  Journal* journal_ = nullptr;
  std::list<std::weak_ptr<const storage::Commit>> commits_;
};

}  // namespace tenure::actors
