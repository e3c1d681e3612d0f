// An actor's rows. Each name starts with a letter for its table, and each value ends in a checksum.
#pragma once

#include "storage/database.hpp"

namespace tenure::actors {

enum class Table : char {
  // One row: the seq of the last snapshot, and the streams as of then.
  checkpoint = 'b',
  // Idempotency keys, by number.
  keys = 'k',
  // Steps, by seq.
  log = 'l',
  // A world's members, by user.
  members = 'm',
  // The parts of the kind's snapshot, by name.
  snapshot = 's',
};

// A row name that sorts by the number.
std::string numbered(std::uint64_t number);

// Rows to change, in order.
class RowWrites {
 public:
  // With no value, erases the row.
  void set(Table table, std::string_view name, std::optional<std::string> value);
  // Erases the numbered rows from `first` up to, but not including, `end`.
  void erase_range(Table table, std::uint64_t first, std::uint64_t end);
  void append(RowWrites other);

  bool empty() const { return writes_.empty(); }
  std::size_t bytes() const { return bytes_; }
  std::vector<storage::Write> take();

 private:
  void add(storage::Write write);

  std::vector<storage::Write> writes_;
  std::size_t bytes_ = 0;
};

// Reads what has been applied to the store, and may throw storage::DiskFailure.
class Rows {
 public:
  using Visitor = std::function<Status(std::string_view name, std::string_view value)>;

  Rows(const storage::Database& database, ShardId shard, storage::ActorKey actor)
      : database_(&database), shard_(shard), actor_(std::move(actor)) {}

  std::optional<Seq> seq() const { return database_->seq_of(shard_, actor_); }
  // Visits the table's rows from `first` on, until one is damaged or `visit` fails.
  Status scan(Table table, const Visitor& visit, std::string_view first = {}) const;

 private:
  const storage::Database* database_;
  ShardId shard_;
  storage::ActorKey actor_;
};

}  // namespace tenure::actors
