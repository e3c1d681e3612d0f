#include "game/chat.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "wire/fields.hpp"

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

}  // namespace

Value ChatMessage::to_value() const {
  return Map{{"seq", seq.value}, {"user", user}, {"body", body}, {"at", at}};
}

Result<ChatMessage> Channel::prepare(const UserId& user, std::string_view body,
                                     Timestamp now) const {
  const std::optional<TrimmedBody> trimmed = trim_body(body);
  if (!trimmed) return Error{Code::bad_request, "\"body\" is not valid UTF-8"};
  if (trimmed->text.empty()) {
    return Error{Code::empty_message, "\"body\" is empty or only white space; send some text"};
  }
  if (trimmed->code_points > settings_.max_body_length) {
    return Error{Code::message_too_long, "\"body\" has " + std::to_string(trimmed->code_points) +
                                             " characters; send at most " +
                                             std::to_string(settings_.max_body_length)};
  }
  if (const Status rate = rate_.check(user, now, settings_.min_interval); !rate)
    return rate.error();

  ChatMessage message{.seq = Seq{1}, .user = user, .body = std::string(trimmed->text), .at = now};
  if (!messages_.empty()) {
    message.seq = messages_.back().seq.next();
    message.at = std::max(now, messages_.back().at);
    message.clock_behind = message.at - now;
  }
  return message;
}

void Channel::add(ChatMessage message) {
  invariant(messages_.empty() || message.seq > messages_.back().seq,
            "a channel's messages are added in order of seq");
  rate_.remember(message.user, message.at - message.clock_behind, settings_.min_interval);
  messages_.push_back(std::move(message));
  if (messages_.size() > 2 * settings_.history_limit) messages_.pop_front();
}

Result<Value> Channel::history(const Value& request) const {
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  Fields fields(request);
  const std::optional<std::int64_t> since = fields.optional_integer("since", 0, any);
  const std::optional<std::int64_t> before = fields.optional_integer("before", 0, any);
  const std::int64_t limit = std::min(fields.optional_integer("limit", 1, any).value_or(any),
                                      static_cast<std::int64_t>(settings_.history_limit));
  if (const Status status = fields.status(); !status) return status.error();

  const auto seq_of = [](const ChatMessage& message) {
    return static_cast<std::int64_t>(message.seq.value);
  };
  auto first = std::ranges::upper_bound(messages_, since.value_or(-1), {}, seq_of);
  auto last = std::ranges::lower_bound(first, messages_.end(), before.value_or(any), {}, seq_of);
  const bool more = last - first > limit;
  if (more && since) last = first + limit;
  if (more && !since) first = last - limit;

  Array page;
  for (; first != last; ++first) page.push_back(first->to_value());
  Map reply{{"more", more}};
  reply.emplace("messages", std::move(page));
  return reply;
}

}  // namespace tenure::game
