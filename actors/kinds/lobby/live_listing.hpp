// LiveListing: the subscribers of lobby.subscribe, and the frames that a world's report gives them.
// For the lobby's actor. It keeps only each subscriber's filter, and not which worlds it has.
#pragma once

#include <deque>

#include "actors/durable/kind.hpp"
#include "game/services/lobby/listing_index.hpp"

namespace tenure::actors {

inline constexpr std::size_t most_live_listings = 1000;

class LiveListing {
 public:
  // `listings` must outlive it.
  explicit LiveListing(const game::ListingIndex& listings) : listings_(&listings) {}

  Result<Value> subscribe(const Call& call, Effects& effects);
  void remove(SubscriberId id);
  // A snapshot whose worlds are few and far apart takes many of these. Users take turns.
  void search_on(Effects& effects);

  // One world's listing around a change.
  void publish(const std::optional<game::Listing>& before,
               const std::optional<game::Listing>& after, Effects& effects);

 private:
  struct Search {
    SubscriberId subscriber;
    game::ListingFilter filter;
    // For world.list, with the cursor.
    Map request;
    Array worlds;
  };

  // Gives whether the page was full.
  bool read_page(Search& search) const;
  // Sends the snapshot, if the search has ended.
  bool conclude(Search& search, Effects& effects);

  const game::ListingIndex* listings_;
  // Of those that have their snapshot.
  std::map<SubscriberId, game::ListingFilter> filters_;
  // Only the first of each user's has begun.
  std::map<UserId, std::deque<Search>> searches_;
  UserId last_served_;
};

}  // namespace tenure::actors
