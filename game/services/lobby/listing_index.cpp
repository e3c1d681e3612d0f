#include "game/services/lobby/listing_index.hpp"

#include <algorithm>

#include "wire/fields.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr const char* listing_rows = "l";
constexpr const char* progress_row = "i";
constexpr std::size_t listings_placed_at_once = 64;

// A hash has no byte that could be taken for the end of the facet.
std::vector<std::string> facets_of(const std::optional<std::string>& mode,
                                   const std::vector<std::string>& tags) {
  std::vector<std::string> facets;
  if (mode) facets.push_back(to_hex(hash_of("m" + *mode)));
  for (const std::string& tag : tags) facets.push_back(to_hex(hash_of("t" + tag)));
  return facets;
}

std::string order_rows(auto order, const std::string& facet) {
  return std::string{'x', static_cast<char>(order)} + facet + '\0';
}

// The last place that a page has looked at.
struct PageCursor {
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::string world;

  static PageCursor at(std::string_view place) {
    return {from_sortable(place), from_sortable(place.substr(sortable_bytes)),
            std::string(place.substr(2 * sortable_bytes))};
  }
  std::string place() const { return sortable(first) + sortable(second) + world; }
  static auto fields(auto& self) { return std::tie(self.first, self.second, self.world); }
};

// The place at which the page starts.
std::string read_page_cursor(Fields& fields) {
  constexpr std::size_t max_cursor_bytes = 8192;
  const std::optional<std::string> text = fields.optional_text("cursor", max_cursor_bytes);
  if (!text) return "";
  const Result<PageCursor> cursor = unpack<PageCursor>(from_base64(*text).value_or(""));
  if (cursor) return cursor->place() + '\0';
  fields.reject("cursor", "is not one that a page gave; leave it out to start again");
  return "";
}

std::optional<Listing> first_of(std::vector<Listing> found) {
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace

ListingIndex::ListingIndex(RowStore& rows)
    : rows_(&rows), progress_(rows.read<Progress>(progress_row)) {
  if (progress_) {
    slots_ = progress_->slots;
    return;
  }
  rows.scan(listing_rows, "", [this](std::string_view /*world*/, std::string_view /*bytes*/) {
    progress_ = {.next = "", .is_usable = false};
    return false;
  });
}

std::optional<Listing> ListingIndex::find(std::string_view world) const {
  return rows_->read<Listing>(std::string(listing_rows).append(world));
}

std::int64_t ListingIndex::taken_seats(const Listing& listing) const {
  const auto reserved = reserved_.find(listing.world);
  return listing.member_count + (reserved != reserved_.end() ? reserved->second : 0);
}

bool ListingIndex::has_room(const Listing& listing) const {
  return !listing.locked && taken_seats(listing) < slots_;
}

// A place among all worlds in an order that is paged holds the listing, since a search by label
// reads many of those.
ListingIndex::IndexRows ListingIndex::index_rows_of(const Listing& listing, bool with_room) const {
  IndexRows rows;
  const std::vector<std::string> facets = facets_of(listing.mode, listing.tags);
  const auto add = [&](Order order, std::int64_t first, std::int64_t second) {
    const std::string place = PageCursor{first, second, listing.world}.place();
    const bool is_paged = order == Order::latest || order == Order::busiest;
    rows.emplace(order_rows(order, "") + place, is_paged ? pack(listing) : "");
    if (!is_paged && order != Order::fullest) return;
    for (const std::string& facet : facets) rows.emplace(order_rows(order, facet) + place, "");
  };
  const auto phase = static_cast<std::int64_t>(listing.phase);
  add(Order::oldest, listing.created_at, 0);
  if (listing.is_private) return rows;
  if (with_room) {
    add(Order::with_room, phase, listing.created_at);
    add(Order::fullest, -taken_seats(listing), listing.updated_at);
  }
  if (listing.provisional) return rows;
  add(Order::busiest, -listing.member_count, -listing.updated_at);
  if (listing.phase == Listing::Phase::running) add(Order::latest, -listing.updated_at, 0);
  return rows;
}

ListingIndex::IndexRows ListingIndex::stored_index_rows(const Listing& listing) const {
  return index_rows_of(listing, is_behind() || has_room(listing));
}

void ListingIndex::replace(const IndexRows& from, const IndexRows& to) {
  follow_slots();
  for (const auto& [row, bytes] : from) {
    if (!to.contains(row)) rows_->set(row, std::nullopt);
  }
  for (const auto& [row, bytes] : to) {
    const auto old = from.find(row);
    if (is_behind() || old == from.end() || old->second != bytes) rows_->set(row, bytes);
  }
}

void ListingIndex::follow_slots() {
  if (progress_ && progress_->slots == slots_) return;
  progress_ = {slots_, progress_ ? std::optional<std::string>("") : std::nullopt, is_usable()};
  rows_->set(progress_row, pack(*progress_));
}

std::vector<Listing> ListingIndex::catch_up() {
  follow_slots();
  std::vector<Listing> listings;
  std::optional<std::string> next;
  rows_->scan(listing_rows, progress_.value().next.value(), [&](auto world, auto bytes) {
    if (listings.size() == listings_placed_at_once) {
      next = world;
    } else {
      listings.push_back(rows_->decode<Listing>(world, bytes));
    }
    return !next;
  });
  for (const Listing& listing : listings) {
    replace(stored_index_rows(listing), index_rows_of(listing, has_room(listing)));
  }
  progress_ = {slots_, next, is_usable() || !next};
  rows_->set(progress_row, pack(*progress_));
  return listings;
}

void ListingIndex::put(const std::optional<Listing>& before, const Listing& listing) {
  replace(before ? stored_index_rows(*before) : IndexRows(),
          index_rows_of(listing, has_room(listing)));
  rows_->set(listing_rows + listing.world, pack(listing));
}

void ListingIndex::erase(const Listing& listing) {
  replace(stored_index_rows(listing), {});
  rows_->set(listing_rows + listing.world, std::nullopt);
}

void ListingIndex::add_reserved(const std::string& world, std::int64_t seats) {
  const Listing listing = find(world).value();
  const IndexRows before = stored_index_rows(listing);
  reserved_[world] += seats;
  if (reserved_[world] == 0) reserved_.erase(world);
  replace(before, index_rows_of(listing, has_room(listing)));
}

// Every facet of the filter has all the worlds that it admits, in the same order. So any one gives
// the answer, and the others are tried only if that one has too many that do not pass.
ListingIndex::Search ListingIndex::search(Order order, const ListingFilter& filter,
                                          const std::string& first, std::size_t limit,
                                          const Test& test) const {
  std::vector<std::string> facets = facets_of(filter.mode, filter.tags);
  if (facets.empty()) facets.emplace_back();
  Search furthest;
  for (const std::string& facet : facets) {
    Search search;
    std::size_t examined = 0;
    std::string last;
    rows_->scan(order_rows(order, facet), first, [&](auto place, auto bytes) {
      if (search.found.size() == limit || examined++ == max_examined / facets.size()) {
        search.stopped_at = std::move(last);
        return false;
      }
      last = place;
      Listing listing = bytes.empty() ? find(place.substr(2 * sortable_bytes)).value()
                                      : rows_->decode<Listing>(place, bytes);
      if (test(listing)) search.found.push_back(std::move(listing));
      return true;
    });
    if (!search.stopped_at || search.found.size() == limit) return search;
    if (search.stopped_at > furthest.stopped_at) furthest = std::move(search);
  }
  return furthest;
}

std::optional<Listing> ListingIndex::oldest() const {
  return first_of(search(Order::oldest, {}, "", 1, [](const Listing&) { return true; }).found);
}

std::optional<Listing> ListingIndex::first_with_room(const Test& test) const {
  const auto fits = [&](const Listing& listing) { return has_room(listing) && test(listing); };
  return first_of(search(Order::with_room, {}, "", 1, fits).found);
}

std::optional<Listing> ListingIndex::fullest_with_room(const ListingFilter& filter,
                                                       const Test& test) const {
  const auto fits = [&](const Listing& listing) { return has_room(listing) && test(listing); };
  return first_of(search(Order::fullest, filter, "", 1, fits).found);
}

Result<Value> ListingIndex::page(Order order, const Value& request) const {
  const Result<ListingFilter> filter = parse_listing_filter(request);
  if (!filter) return filter.error();
  Fields fields(request);
  const auto limit = static_cast<std::size_t>(std::clamp<double>(
      fields.optional_number("limit").value_or(default_page_size), 1, max_page_size));
  const std::string first = read_page_cursor(fields);
  if (const Status read = fields.status(); !read) return read.error();

  const Search searched = search(order, *filter, first, limit, [&](const Listing& listing) {
    return filter->admits(listing, slots_);
  });
  Array worlds;
  for (const Listing& listing : searched.found) worlds.emplace_back(show(listing, slots_));
  Map result;
  result.emplace("worlds", std::move(worlds));
  if (searched.stopped_at) {
    result.emplace("cursor", to_base64(pack(PageCursor::at(*searched.stopped_at))));
  }
  return result;
}

}  // namespace tenure::game
