// ListingIndex: one game's listings in a RowStore, in each order that a lobby needs. A search looks
// at no more than `max_examined` worlds. For one thread at a time.
//
//   l WORLD                    the listing
//   x ORDER FACET \0 PLACE     its place in one order, of all worlds or those of a mode or a tag
//   i                          for how many slots the orders were made, and how far that has got
#pragma once

#include <set>

#include "game/services/lobby/listing.hpp"
#include "game/services/row_store.hpp"

namespace tenure::game {

inline constexpr std::size_t max_examined = 2000;
inline constexpr std::size_t default_page_size = 20;
inline constexpr std::size_t max_page_size = 100;

class ListingIndex {
 public:
  using Test = std::function<bool(const Listing&)>;

  // `rows` must outlive it.
  explicit ListingIndex(RowStore& rows);

  std::int64_t slots() const { return slots_; }
  void set_slots(std::size_t slots) { slots_ = static_cast<std::int64_t>(slots); }
  // After a change of slots, worlds that have gained room are found only once the index has caught
  // up. The listings that format 2 stored are in no order at all until then, and it is not usable.
  bool is_behind() const { return progress_ && (progress_->next || progress_->slots != slots_); }
  bool is_usable() const { return !progress_ || progress_->is_usable; }
  // Puts some more listings in their places, and gives them.
  std::vector<Listing> catch_up();

  std::optional<Listing> find(std::string_view world) const;
  // `before` is what `find` gives. A listing that replaces another keeps its reserved seats.
  void put(const std::optional<Listing>& before, const Listing& listing);
  // These two take a world that is listed.
  void erase(const Listing& listing);
  void add_reserved(const std::string& world, std::int64_t seats);
  // For a seat that the stored index counts already.
  void restore_reserved(const std::string& world) { ++reserved_[world]; }
  bool has_room(const Listing& listing) const;

  // Whatever its visibility.
  std::optional<Listing> oldest() const;
  // Public worlds with room that pass `test`: running before open, and then the oldest.
  std::optional<Listing> first_with_room(const Test& test) const;
  // The fullest, and then the least recently updated. `test` must imply `filter`.
  std::optional<Listing> fullest_with_room(const ListingFilter& filter, const Test& test) const;

  // world.list and lobby.browse: {worlds, cursor?}.
  Result<Value> list(const Value& request) const { return page(Order::latest, request); }
  Result<Value> browse(const Value& request) const { return page(Order::busiest, request); }

 private:
  // Stored.
  enum class Order : char {
    busiest = 'b',
    fullest = 'f',
    latest = 'l',
    oldest = 'o',
    with_room = 'r',
  };
  struct Progress {
    std::int64_t slots = 0;
    // The first world that may not be in its places.
    std::optional<std::string> next;
    bool is_usable = true;

    static auto fields(auto& self) { return std::tie(self.slots, self.next, self.is_usable); }
  };
  struct Search {
    std::vector<Listing> found;
    // The last place that it looked at, unless there is none after it.
    std::optional<std::string> stopped_at;
  };
  // The `x` rows of one listing, by name.
  using IndexRows = std::map<std::string, std::string>;

  std::int64_t taken_seats(const Listing& listing) const;
  IndexRows index_rows_of(const Listing& listing, bool with_room) const;
  // Those that it may have, whatever the slots were when it was last placed.
  IndexRows stored_index_rows(const Listing& listing) const;
  void replace(const IndexRows& from, const IndexRows& to);
  void follow_slots();
  Search search(Order order, const ListingFilter& filter, const std::string& first,
                std::size_t limit, const Test& test) const;
  Result<Value> page(Order order, const Value& request) const;

  RowStore* rows_;
  // Absent while there has been no listing.
  std::optional<Progress> progress_;
  std::int64_t slots_ = 0;
  std::map<std::string, std::int64_t, std::less<>> reserved_;
};

}  // namespace tenure::game
