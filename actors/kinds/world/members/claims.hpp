// Claims: the joins of one world that wait for the index of their user's sessions to allow them.
// For the world's actor. They are stored, and each ends with a letter to the index, so a gateway
// that dies in mid-join blocks its user only until the claim expires.
#pragma once

#include "actors/durable/kind.hpp"
#include "game/game.hpp"

namespace tenure::actors {

// Tells the user's index that this session, or the claim for it, is over.
void post_session_end(const UserId& user, const std::string& session, Effects& effects);
std::string new_session_id();

class Claims {
 public:
  Status load(OwnRows& rows);

  // Succeeds once the user's claim is granted. Until then it awaits the `session_claim`; and it may
  // give `session_exists`, `session_replaced` or `overloaded`.
  Status require(const game::Game& game, const UserId& user, Effects& effects);
  // Ends the user's claim because they have joined, and gives its session's id.
  std::optional<std::string> take(const UserId& user, Effects& effects);
  // Ends it because they will not.
  void give_up(const UserId& user, Effects& effects);
  // For a world that is being deleted.
  void post_all_ended(Effects& effects) const;

  // The letters `verdict` and `evict`. One about another session changes nothing.
  void decide(const Letter& letter, Effects& effects);
  void evict(const Letter& letter, Effects& effects);

  std::optional<Timestamp> next_expiry() const;
  void expire(Effects& effects);

 private:
  // The stored form: add fields at the end.
  struct Claim {
    UserId user;
    std::string session;
    Timestamp expires_at = 0;
    bool granted = false;
    // Kept for the gateway's next try. The index has no such claim any more.
    std::optional<Error> refusal;

    static auto fields(auto& self) {
      return std::tie(self.user, self.session, self.expires_at, self.granted, self.refusal);
    }
  };

  void settle(const Letter& letter, std::optional<Error> refusal, Effects& effects);
  void save(Effects& effects) const;

  std::vector<Claim> claims_;
};

}  // namespace tenure::actors
