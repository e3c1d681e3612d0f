// Authenticator: one gateway's sign-in, by any kind of credentials. A provider's token may have to
// wait for its key, and for the account that says which user it is.
#pragma once

#include <list>
#include <unordered_map>

#include "actors/gateway/auth/ban_list.hpp"
#include "actors/gateway/auth/providers.hpp"
#include "actors/gateway/auth/sign_in.hpp"
#include "actors/node/flows/requester.hpp"
#include "actors/node/flows/sign_in_host.hpp"

namespace tenure::actors {

// What the authenticators of a node share. Safe from any thread.
struct NodeAuth {
  // `config` must outlive it.
  explicit NodeAuth(const config::Config& config)
      : providers(config), guest_rates(config.limits, CreationRates::Of::guests) {}

  Providers providers;
  BanList bans;
  Guarded<CreationRates> guest_rates;
};

class Authenticator final : public SignInHost {
 public:
  using Done = std::function<void(const Result<Caller>&)>;

  // All must outlive it.
  Authenticator(const config::Config& config, const SignIn& own, NodeAuth& node,
                Requester& requester)
      : config_(&config), own_(&own), node_(&node), requester_(&requester) {}

  // Calls `done` once, now or later: as `SignIn::check`, or with `banned` or `unavailable`.
  void check(const std::optional<UserId>& user, const std::optional<std::string>& token,
             const Done& done);
  void tick();
  // The user has been deleted, with the links to them.
  void forget(const UserId& user);

  Result<Map> token_for(const UserId& user) override;
  void identify(std::string token, std::function<void(const Result<UserId>&)> done) override;
  Guarded<CreationRates>& guest_rates() override { return node_->guest_rates; }

 private:
  using Verified = std::function<void(const Result<TokenClaims>&)>;

  struct AwaitedKey {
    std::string token;
    curl::Clock::time_point asked_at;
    Verified then;
  };

  // Returns false, and never calls `then`, if it is no provider's token.
  bool verify(const std::string& token, Verified then,
              curl::Clock::time_point asked_at = curl::Clock::now());
  void find_user(const TokenClaims& identity, const Done& done);
  Result<Caller> unless_banned(Result<Caller> caller) const;

  const config::Config* config_;
  const SignIn* own_;
  NodeAuth* node_;
  Requester* requester_;
  std::list<AwaitedKey> awaited_;
  std::uint64_t seen_fetches_ = 0;
  // By identity. It is emptied now and then, in case this node has missed a deletion.
  std::unordered_map<UserId, UserId> users_;
  Millis forget_at_{0};
};

}  // namespace tenure::actors
