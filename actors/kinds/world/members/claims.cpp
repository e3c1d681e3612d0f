#include "actors/kinds/world/members/claims.hpp"

#include <algorithm>

#include "actors/kinds/sessions/addresses.hpp"
#include "wire/awaiting.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// Of Table::extra.
constexpr std::string_view claims_row = "claims";
constexpr std::size_t most_claims = 1024;
constexpr Millis claim_lifetime{15000};
// Short, since the cause may have passed by the time of the user's next join.
constexpr Millis refused_claim_lifetime{2000};

}  // namespace

void post_session_end(const UserId& user, const std::string& session, Effects& effects) {
  effects.letters.push_back(
      {sessions_actor(user), std::string(letters::ended), Map{{"session", session}}});
}

std::string new_session_id() {
  return "s-" + to_hex(random_bits());
}

Status Claims::load(OwnRows& rows) {
  const Result<std::optional<std::string>> row = rows.get(Table::extra, claims_row);
  if (!row) return row.error();
  if (!*row) return {};
  Result<std::vector<Claim>> stored = unpack<std::vector<Claim>>(**row);
  if (!stored) return stored.error();
  claims_ = *std::move(stored);
  return {};
}

void Claims::save(Effects& effects) const {
  effects.rows.set(Table::extra, claims_row,
                   claims_.empty() ? std::nullopt : std::optional(pack(claims_)));
}

Status Claims::require(const game::Game& game, const UserId& user, Effects& effects) {
  const Error awaited = not_yet(Awaiting::session_claim, "the other sessions of " + quote(user) +
                                                             " are being checked; try again");
  const auto claim = std::ranges::find(claims_, user, &Claim::user);
  if (claim != claims_.end()) {
    if (!claim->refusal) return claim->granted ? Status() : awaited;
    const Error refusal = *claim->refusal;
    give_up(user, effects);
    return refusal;
  }
  if (claims_.size() >= most_claims) {
    return Error{Code::overloaded, std::to_string(most_claims) +
                                       " joins of this world are under way; try again later"};
  }
  const game::SessionRules& rules = game.connections().sessions.value();
  claims_.push_back({user, new_session_id(), effects.now + claim_lifetime.count()});
  effects.letters.push_back(
      {sessions_actor(user), std::string(letters::claim),
       Map{{"session", claims_.back().session},
           {"game", game.manifest().id},
           {"per_user", rules.per_user},
           {"replace", rules.unique == game::SessionRules::Unique::replace}}});
  save(effects);
  effects.despite_error = effects.await_letters = true;
  return awaited;
}

std::optional<std::string> Claims::take(const UserId& user, Effects& effects) {
  const auto claim = std::ranges::find(claims_, user, &Claim::user);
  if (claim == claims_.end()) return std::nullopt;
  std::optional<std::string> session;
  if (!claim->refusal) session = std::move(claim->session);
  claims_.erase(claim);
  save(effects);
  effects.despite_error = true;
  return session;
}

void Claims::give_up(const UserId& user, Effects& effects) {
  const std::optional<std::string> session = take(user, effects);
  if (!session) return;
  post_session_end(user, *session, effects);
  effects.await_letters = true;
}

void Claims::post_all_ended(Effects& effects) const {
  for (const Claim& claim : claims_) post_session_end(claim.user, claim.session, effects);
}

void Claims::decide(const Letter& letter, Effects& effects) {
  const auto* holder = letter.input["holder"].get_if<std::string>();
  if (holder == nullptr) return settle(letter, std::nullopt, effects);
  settle(letter,
         Error{Code::session_exists, quote(letter.peer.partition) + " is in the world " +
                                         quote(*holder) + " already; leave it first"},
         effects);
}

void Claims::evict(const Letter& letter, Effects& effects) {
  settle(letter, Error{Code::session_replaced, "a later join has taken this one's place"}, effects);
}

void Claims::settle(const Letter& letter, std::optional<Error> refusal, Effects& effects) {
  const auto claim =
      std::ranges::find(claims_, letter.input["session"].as<std::string>(), &Claim::session);
  if (claim == claims_.end()) return;
  if (refusal) {
    claim->refusal = std::move(refusal);
  } else {
    claim->granted = true;
  }
  claim->expires_at =
      effects.now + (claim->refusal ? refused_claim_lifetime : claim_lifetime).count();
  save(effects);
}

std::optional<Timestamp> Claims::next_expiry() const {
  if (claims_.empty()) return std::nullopt;
  return std::ranges::min_element(claims_, {}, &Claim::expires_at)->expires_at;
}

void Claims::expire(Effects& effects) {
  const auto is_over = [&](const Claim& claim) { return claim.expires_at <= effects.now; };
  for (const Claim& claim : claims_) {
    if (is_over(claim) && !claim.refusal) post_session_end(claim.user, claim.session, effects);
  }
  if (std::erase_if(claims_, is_over) > 0) save(effects);
}

}  // namespace tenure::actors
