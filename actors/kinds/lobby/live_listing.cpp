#include "actors/kinds/lobby/live_listing.hpp"

namespace tenure::actors {
namespace {

constexpr Millis search_pause{1};

// As world.list has it.
bool is_listed_live(const std::optional<game::Listing>& listing) {
  return listing && !listing->is_private && !listing->provisional &&
         listing->phase == game::Listing::Phase::running;
}

}  // namespace

Result<Value> LiveListing::subscribe(const Call& call, Effects& effects) {
  Result<game::ListingFilter> filter = game::parse_listing_filter(call.input);
  if (!filter) return filter.error();
  Search search{*effects.subscriber, *std::move(filter), call.input.as<Map>()};
  search.request["limit"] = game::max_page_size;
  search.request.erase("cursor");
  for (bool was_full = true; was_full;) {
    was_full = read_page(search);
    if (conclude(search, effects)) return Map{};
  }
  search.request.erase("cursor");
  search.worlds = Array();
  searches_[call.user].push_back(std::move(search));
  effects.wake_in = search_pause;
  return Map{};
}

bool LiveListing::read_page(Search& search) const {
  Value page = *listings_->list(search.request);
  auto& found = page.find("worlds")->as<Array>();
  std::ranges::move(found, std::back_inserter(search.worlds));
  search.request["cursor"] = page["cursor"];
  return found.size() == game::max_page_size;
}

bool LiveListing::conclude(Search& search, Effects& effects) {
  const bool has_more = !search.request["cursor"].is_null();
  if (has_more && search.worlds.size() < most_live_listings) return false;
  Notice snapshot{{search.subscriber},
                  "snapshot",
                  {{"truncated", has_more || search.worlds.size() > most_live_listings}}};
  search.worlds.resize(std::min(search.worlds.size(), most_live_listings));
  snapshot.body.emplace("worlds", std::move(search.worlds));
  effects.notices.push_back(std::move(snapshot));
  filters_.emplace(search.subscriber, std::move(search.filter));
  return true;
}

void LiveListing::search_on(Effects& effects) {
  if (searches_.empty()) return;
  auto turn = searches_.upper_bound(last_served_);
  if (turn == searches_.end()) turn = searches_.begin();
  last_served_ = turn->first;
  read_page(turn->second.front());
  if (conclude(turn->second.front(), effects)) turn->second.pop_front();
  if (turn->second.empty()) searches_.erase(turn);
  if (!searches_.empty()) effects.wake_in = search_pause;
}

void LiveListing::remove(SubscriberId id) {
  if (filters_.erase(id) > 0) return;
  for (auto& [user, own] : searches_) {
    std::erase_if(own, [&](const Search& search) { return search.subscriber == id; });
  }
  std::erase_if(searches_, [](const auto& own) { return own.second.empty(); });
}

void LiveListing::publish(const std::optional<game::Listing>& before,
                          const std::optional<game::Listing>& after, Effects& effects) {
  const bool was_listed = is_listed_live(before);
  const bool is_listed = is_listed_live(after);
  if (!was_listed && !is_listed) return;
  const std::int64_t slots = listings_->slots();
  const Value world = was_listed ? before->world : after->world;
  // The world has moved to the front, which a search that has begun has passed.
  for (auto& [user, own] : searches_) {
    Search& search = own.front();
    if (!search.request.contains("cursor")) continue;
    std::erase_if(search.worlds, [&](const Value& entry) { return entry["world"] == world; });
    if (!is_listed || !search.filter.admits(*after, slots)) continue;
    search.worlds.emplace(search.worlds.begin(), game::show(*after, slots));
  }
  Notice upsert{.event = "upsert", .delivery = Delivery::droppable};
  Notice removal{.event = "remove", .delivery = Delivery::droppable};
  for (const auto& [id, filter] : filters_) {
    if (is_listed && filter.admits(*after, slots)) {
      upsert.to.push_back(id);
    } else if (was_listed && filter.admits(*before, slots)) {
      removal.to.push_back(id);
    }
  }
  if (!upsert.to.empty()) {
    upsert.body.emplace("entry", game::show(*after, slots));
    effects.notices.push_back(std::move(upsert));
  }
  if (!removal.to.empty()) {
    removal.body.emplace("world", world);
    effects.notices.push_back(std::move(removal));
  }
}

}  // namespace tenure::actors
