#include "game/services/chat/channel.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace tenure::game {
namespace {

// Unicode's White_Space property.
bool is_white_space(char32_t point) {
  constexpr std::u32string_view singles = U" \u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  return (point >= U'\t' && point <= U'\r') || (point >= U'\u2000' && point <= U'\u200A') ||
         singles.find(point) != std::u32string_view::npos;
}

struct TrimmedBody {
  std::string_view text;
  std::size_t code_points = 0;
};

// Nothing if the body is not UTF-8.
std::optional<TrimmedBody> trim_body(std::string_view body) {
  namespace utf = boost::locale::utf;
  TrimmedBody trimmed;
  const auto* start = body.begin();
  std::size_t since_start = 0;
  for (const auto* at = body.begin(); at != body.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(at, body.end());
    if (point == utf::illegal || point == utf::incomplete) return std::nullopt;
    if (!is_white_space(point)) {
      trimmed = {{start, at}, ++since_start};
    } else if (since_start == 0) {
      start = at;
    } else {
      ++since_start;
    }
  }
  return trimmed;
}

Result<std::string> checked_body(std::string_view body, std::size_t max_length) {
  const std::optional<TrimmedBody> trimmed = trim_body(body);
  if (!trimmed) return Error{Code::bad_request, "\"body\" is not valid UTF-8"};
  if (trimmed->text.empty()) {
    return Error{Code::empty_message, "\"body\" is empty or only white space; send some text"};
  }
  if (trimmed->code_points > max_length) {
    return Error{Code::message_too_long, "\"body\" has " + std::to_string(trimmed->code_points) +
                                             " characters; send at most " +
                                             std::to_string(max_length)};
  }
  return std::string(trimmed->text);
}

}  // namespace

Value ChatMessage::to_value() const {
  Map shown{{"seq", seq.value}, {"user", user}, {"body", body}, {"at", at}};
  if (user.empty()) shown.emplace("removed", true);
  return shown;
}

Result<ChatMessage> Channel::prepare(const UserId& user, std::string_view body,
                                     Timestamp now) const {
  Result<std::string> text = checked_body(body, settings_.max_body_length);
  if (!text) return text.error();
  if (const Status rate = rate_.check(user, now, settings_.min_interval); !rate) {
    return rate.error();
  }
  const Timestamp at = std::max(now, last_at_);
  return ChatMessage{last_seq_.next(), user, *std::move(text), at, at - now};
}

Status Channel::replace_body(ChatMessage& message, std::string_view body) const {
  Result<std::string> text = checked_body(body, settings_.max_body_length);
  if (!text) {
    return Error{Code::script_error,
                 R"("chat.filter" gave what cannot be sent: )" + text.error().message};
  }
  message.body = *std::move(text);
  return {};
}

void Channel::add(const ChatMessage& message) {
  invariant(message.seq > last_seq_, "a channel's messages are added in order of seq");
  rate_.remember(message.user, message.at - message.clock_behind, settings_.min_interval);
  last_seq_ = message.seq;
  last_at_ = message.at;
}

}  // namespace tenure::game
