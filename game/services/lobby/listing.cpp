#include "game/services/lobby/listing.hpp"

#include <algorithm>

#include "wire/fields.hpp"

namespace tenure::game {
namespace {

bool label_contains(std::string_view label, std::string_view part) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return part.empty() || !std::ranges::search(label, part, {}, lower, lower).empty();
}

}  // namespace

Result<Listing> parse_listing(const Value& meta) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  Result<CreateOptions> chosen = parse_create_options({}, meta);
  if (!chosen) return chosen.error();
  Fields fields(meta, "meta.");
  Listing listing{.world = fields.id("world", std::numeric_limits<std::size_t>::max()),
                  .is_private = chosen->is_private,
                  .mode = std::move(chosen->mode),
                  .label = std::move(chosen->label),
                  .tags = std::move(chosen->tags),
                  .member_count = fields.optional_integer("member_count", 0, most).value_or(0),
                  .created_at = fields.optional_integer("created_at", 0, most).value_or(0),
                  .updated_at = fields.optional_integer("updated_at", 0, most).value_or(0)};
  listing.locked = meta["locked"] == Value(true);
  if (meta["status"] != "running") {
    listing.phase = meta["status"] == "open" ? Listing::Phase::open : Listing::Phase::closed;
  }
  if (const Status read = fields.status(); !read) return read.error();
  return listing;
}

Map show(const Listing& listing, std::int64_t slots) {
  Map shown{{"world", listing.world},
            {"status", listing.phase == Listing::Phase::running ? "running" : "open"},
            {"mode", listing.mode ? Value(*listing.mode) : Value()},
            {"label", listing.label ? Value(*listing.label) : Value()},
            {"tags", Array(listing.tags.begin(), listing.tags.end())},
            {"member_count", listing.member_count},
            {"slots", slots},
            {"created_at", listing.created_at},
            {"updated_at", listing.updated_at}};
  if (listing.locked) shown.emplace("locked", true);
  return shown;
}

bool ListingFilter::admits(const Listing& listing, std::int64_t slots) const {
  if (mode && mode != listing.mode) return false;
  if (not_full && (listing.locked || listing.member_count >= slots)) return false;
  if (label && !label_contains(listing.label.value_or(""), *label)) return false;
  return std::ranges::all_of(tags, [&](const std::string& tag) {
    return std::ranges::find(listing.tags, tag) != listing.tags.end();
  });
}

Result<ListingFilter> parse_listing_filter(const Value& request) {
  Result<CreateOptions> named = parse_create_options({}, request);
  if (!named) return named.error();
  Fields fields(request);
  const bool not_full = fields.optional_flag("not_full").value_or(false);
  if (const Status read = fields.status(); !read) return read.error();
  return ListingFilter{std::move(named->mode), std::move(named->label), std::move(named->tags),
                       not_full};
}

std::string make_join_code(std::uint64_t random) {
  constexpr std::string_view alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
  std::string code(6, ' ');
  for (char& letter : code) {
    letter = alphabet[random % alphabet.size()];
    random /= alphabet.size();
  }
  return code;
}

}  // namespace tenure::game
