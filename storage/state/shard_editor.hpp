// Gathers a run of changes to one shard, and writes them so that a page changes once, however many
// commits touch it. It is for one thread, blocks, and may throw DiskFailure.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "storage/state/shard_view.hpp"
#include "storage/state/tree_editor.hpp"

namespace tenure::storage {

class ShardEditor {
 public:
  explicit ShardEditor(ShardView before) : before_(std::move(before)), root_(*before_.root) {}

  // What these two are given must last until `write` has returned.

  // This or `write` throws DiskFailure for a commit that does not follow the stored seq, or that
  // was made under another lease than its entry (rule 1).
  void apply(std::span<const replication::Entry> entries);
  // A packed vector of StateRow.
  void import(std::string_view rows);
  // For the fields that say where the shard stands.
  ShardRoot& root() { return root_; }

  // Call it once. Gives the new root.
  ShardRoot write(PageSink& sink);
  // What `write` found damaged. The alarm index stands for the shard's two indexes.
  const std::set<ActorKey>& damaged() const { return damaged_; }

 private:
  struct ActorEdit {
    // What the first commit expects to be stored, if a commit came first.
    std::optional<std::optional<Seq>> expected;
    // Set if it is written.
    std::optional<std::optional<Seq>> seq;
    bool reset = false;
    bool lost = false;
    RowChanges changes;
    std::vector<KeyRange> lost_rows;
    // Whether each due time is set or cleared.
    std::map<std::string_view, bool> alarms;
  };

  void apply(const replication::Entry& entry);
  void import_loss(std::string_view key, std::string_view value, StateRow::Lost lost);
  std::optional<SealedHeader> find_header(std::string_view actor, const ActorEdit& edit,
                                          TreeReader& directory);
  void write_actor(std::string_view actor, ActorEdit& edit, TreeReader& directory, PageSink& sink);
  void write_tables(std::string_view actor, ActorEdit& edit, ActorHeader& header, PageSink& sink);
  void set_alarm(std::string_view actor, ActorHeader& header, std::string due, bool is_set);
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }
  [[noreturn]] void refuse(std::string_view actor, const char* fault) const;

  // The order of a directory.
  struct ShorterFirst {
    bool operator()(std::string_view one, std::string_view other) const {
      return one.size() != other.size() ? one.size() < other.size() : one < other;
    }
  };

  ShardView before_;
  ShardRoot root_;
  // For views that point into no entry.
  std::deque<std::string> kept_;
  std::map<std::string_view, ActorEdit, ShorterFirst> actors_;
  RowChanges directory_;
  RowChanges alarms_;
  std::set<ActorKey> damaged_;
};

// A directory's pages are rewritten for each actor that changes, so they are small.
inline constexpr TreeEditor::Sizes index_page_sizes{1024, 1024};

}  // namespace tenure::storage
