// A channel: the rules for sending to one chat channel. It does no I/O, reads no clock and belongs
// to one thread at a time. Its owner checks membership, commits what `prepare` gives, and then
// passes it to `add`. A refusal changes nothing. game/services/chat/pages.hpp reads messages back.
#pragma once

#include "game/services/chat/send_rate.hpp"
#include "wire/value.hpp"

namespace tenure::game {

struct ChatSettings {
  // In code points, after trimming.
  std::size_t max_body_length = 500;
  // Between two messages of one sender.
  Millis min_interval{300};
};

// The stored form: add fields at the end.
struct ChatMessage {
  Seq seq;
  UserId user;
  std::string body;
  // Never before that of an earlier message.
  Timestamp at = 0;
  // Milliseconds by which the clock was behind `at`. The rate limit follows the clock, since `at`
  // stands still until the clock has caught up.
  std::int64_t clock_behind = 0;

  // {seq, user, body, at}, and `removed` if it has no user.
  Value to_value() const;

  bool operator==(const ChatMessage&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.seq, self.user, self.body, self.at, self.clock_behind);
  }
};

class Channel {
 public:
  explicit Channel(const ChatSettings& settings) : settings_(settings) {}

  // The next message, with its body trimmed of Unicode white space. Refuses, in this order, with
  // `bad_request` (not UTF-8), `empty_message`, `message_too_long` and `too_fast`.
  Result<ChatMessage> prepare(const UserId& user, std::string_view body, Timestamp now) const;
  // Gives a prepared message the body that a game's filter chose, trimmed. `script_error` if no
  // user could have sent that.
  Status replace_body(ChatMessage& message, std::string_view body) const;
  // For a message just committed, or one read back from the store, in order.
  void add(const ChatMessage& message);

  std::size_t remembered_senders() const { return rate_.senders(); }

 private:
  ChatSettings settings_;
  Seq last_seq_;
  Timestamp last_at_ = 0;
  SendRate rate_;
};

}  // namespace tenure::game
