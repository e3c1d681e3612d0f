#include "actors/gateway/auth/authenticator.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/node/flows/flow.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/awaiting.hpp"

namespace tenure::actors {

namespace {

constexpr Millis known_user_lifetime{60000};
constexpr std::size_t most_known_users = 100'000;
constexpr std::size_t most_awaited_keys = 10'000;

}  // namespace

void Authenticator::check(const std::optional<UserId>& user,
                          const std::optional<std::string>& token, const Done& done) {
  if (token && !node_->providers.empty()) {
    const Done found = [this, user, done](const Result<Caller>& caller) {
      done(caller && user && *user != caller->user ? not_token_of(*user) : unless_banned(caller));
    };
    const auto verified = [this, found](const Result<TokenClaims>& identity) {
      identity ? find_user(*identity, found) : found(identity.error());
    };
    if (verify(*token, verified)) return;
  }
  done(unless_banned(own_->check(user, token, wall_now())));
}

bool Authenticator::verify(const std::string& token, Verified then,
                           curl::Clock::time_point asked_at) {
  const std::optional<Result<TokenClaims>> identity =
      node_->providers.verify(token, wall_now(), asked_at);
  if (!identity) return false;
  if (awaiting(*identity) != Awaiting::other_work) {
    const Status allowed = *identity ? node_->bans.check((*identity)->user, wall_now()) : Status();
    then(allowed ? *identity : allowed.error());
  } else if (awaited_.size() < most_awaited_keys) {
    awaited_.push_back({token, asked_at, std::move(then)});
  } else {
    then(
        Error{Code::overloaded, "too many tokens wait for their provider's keys; try again later"});
  }
  return true;
}

void Authenticator::find_user(const TokenClaims& identity, const Done& done) {
  if (const auto known = users_.find(identity.user); known != users_.end())
    return done(Caller{known->second, false, identity.expires_at});
  requester_->submit(
      side_call(account_actor(identity.user), calls::claim_identity, identity.user, {}),
      [this, identity, done](const Answer& claimed) {
        if (!claimed) return done(claimed.error());
        const UserId user = result_in(claimed)["user"].as<std::string>();
        if (users_.size() < most_known_users) users_.emplace(identity.user, user);
        done(Caller{user, false, identity.expires_at});
      });
}

Result<Caller> Authenticator::unless_banned(Result<Caller> caller) const {
  if (!caller || caller->admin) return caller;
  const Status allowed = node_->bans.check(caller->user, wall_now());
  return allowed ? std::move(caller) : allowed.error();
}

void Authenticator::tick() {
  if (const Millis now = steady_now(); now >= forget_at_) {
    forget_at_ = now + known_user_lifetime;
    users_.clear();
  }
  const std::uint64_t fetches = node_->providers.fetches();
  if (std::exchange(seen_fetches_, fetches) == fetches) return;
  for (AwaitedKey& each : std::exchange(awaited_, {}))
    verify(each.token, std::move(each.then), each.asked_at);
}

void Authenticator::forget(const UserId& user) {
  std::erase_if(users_, [&](const auto& known) { return known.second == user; });
}

Result<Map> Authenticator::token_for(const UserId& user) {
  const Timestamp now = wall_now();
  if (const Status allowed = node_->bans.check(user, now); !allowed) return allowed.error();
  const Timestamp expires_at = now + config_->auth.guest_token_lifetime.count();
  Result<std::string> token = own_->issue({user, expires_at}, now);
  if (!token) return token.error();
  return Map{{"user", user}, {"token", *std::move(token)}, {"expires_at", expires_at}};
}

void Authenticator::identify(std::string token, std::function<void(const Result<UserId>&)> done) {
  const auto verified = [done](const Result<TokenClaims>& identity) {
    if (identity) return done(identity->user);
    const Error& error = identity.error();
    // These codes would say that the caller's own sign-in has failed.
    const bool is_of_token = error.code == Code::unauthenticated ||
                             error.code == Code::token_expired || error.code == Code::banned;
    done(is_of_token ? Error{Code::bad_request, error.message, std::string(info(error.code).name)}
                     : error);
  };
  if (!verify(token, verified))
    verified(bad_token(R"(to link must have the "iss" of an [[auth.provider]])"));
}

}  // namespace tenure::actors
