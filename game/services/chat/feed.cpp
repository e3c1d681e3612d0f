#include "game/services/chat/feed.hpp"

#include <algorithm>

#include "game/text/names.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure::game {

Value FeedEntry::to_value() const {
  Map shown{{"seq", seq.value}, {"user", user}, {"entry", entry}, {"at", at}};
  if (user.empty()) shown.emplace("removed", true);
  return shown;
}

Status check_post(const SocialRules& rules, const std::string& action, const Value& entry) {
  if (std::ranges::find(rules.feeds, action) == rules.feeds.end()) {
    return Error{Code::forbidden, "the game's \"feeds\" does not list " + quote(action) +
                                      "; it lists " + list_names(rules.feeds)};
  }
  if (entry.is_null()) return Error{Code::bad_request, "\"entry\" is missing"};
  if (const std::size_t bytes = to_msgpack(entry).size(); bytes > max_feed_entry_bytes) {
    return Error{Code::too_large, "\"entry\" has " + std::to_string(bytes) +
                                      " bytes; send at most " +
                                      std::to_string(max_feed_entry_bytes)};
  }
  return {};
}

}  // namespace tenure::game
