// Finds, in the store and without loading them, the actors that may hold data of a user. A damaged
// row counts, so that its actor is asked and reports it.
#pragma once

#include <array>

#include "actors/durable/kind.hpp"
#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

enum class Trace {
  none,
  // Some row has the user's id, though perhaps as other text.
  mention,
  // A world that has the user, or has had them within its history.
  visit,
};

class UserTraces {
 public:
  // `game` is null for all games.
  UserTraces(UserId user, Value game);

  // Asks the actor's kind, if that has user data. Any actor may have keys and streams.
  Trace in(const KindSpec* kind, const ActorId& actor, const Rows& rows);

  const UserId& user() const { return user_; }
  // All that it has read.
  std::size_t bytes() const { return bytes_; }

  // For the kinds.
  bool is_wanted(std::string_view game) const { return game_.is_null() || game_ == Value(game); }
  bool has_row(const Rows& rows, Table table, std::string_view name);
  // Whether a row of the table has the id, and passes `test`.
  bool mentions(const Rows& rows, Table table,
                const std::function<bool(std::string_view value)>& test = {});
  // Whether those tables, or the actor's keys or streams, have the id.
  Trace in_tables(const Rows& rows, std::initializer_list<Table> tables);

 private:
  UserId user_;
  // As a field of a record, and as a Value.
  std::array<std::string, 2> packed_ids_;
  Value game_;
  std::size_t bytes_ = 0;
};

}  // namespace tenure::actors
