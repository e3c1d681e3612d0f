#include "game/script/lua/library/pattern.hpp"

#include <cctype>

namespace tenure::game::lua {
namespace {

constexpr std::size_t longest_pattern = std::size_t{16} << 10;
constexpr std::size_t deepest_backtracking = 200;

unsigned char take_byte(std::string_view& text) {
  const auto byte = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  return byte;
}

bool take_if(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

// What "%<letter>" stands for. Only ASCII is classified, so that no locale matters.
const std::bitset<256>& escaped_set(unsigned char letter) {
  static const auto sets = [] {
    std::array<std::bitset<256>, 256> all;
    for (std::size_t byte = 0; byte < all.size(); ++byte) all[byte].set(byte);
    const std::initializer_list<std::pair<int, int (*)(int)>> classes = {
        {'a', isalpha},
        {'c', iscntrl},
        {'d', isdigit},
        {'g', isgraph},
        {'l', islower},
        {'p', ispunct},
        {'s', isspace},
        {'u', isupper},
        {'w', isalnum},
        {'x', isxdigit},
        {'z', [](int byte) { return static_cast<int>(byte == 0); }}};
    for (const auto& [name, contains] : classes) {
      for (int byte = 0; byte < 128; ++byte) all[name][byte] = contains(byte) != 0;
      all[name - 'a' + 'A'] = ~all[name];
    }
    return all;
  }();
  return sets[letter];
}

}  // namespace

Pattern::Pattern(lua_State* lua, std::string_view text, bool may_anchor) : lua_(lua) {
  if (text.size() > longest_pattern) {
    fail(lua, "a pattern may be at most " + std::to_string(longest_pattern) + " bytes");
  }
  meter(lua).spend(text.size());
  is_anchored_ = may_anchor && take_if(text, '^');
  items_.reserve(text.size());
  while (!text.empty()) parse_item(text);
  for (std::size_t number = 0; number < capture_count_; ++number) {
    if (!captures_[number].is_closed) fail(lua, "malformed pattern (unfinished capture)");
  }
}

void Pattern::parse_item(std::string_view& text) {
  if (text.front() == '(' || text.front() == ')') return parse_capture(text);
  if (text == "$") {
    text = {};
    return items_.push_back({Item::Kind::end});
  }
  if (parse_escape(text)) return;
  Item item{.set = parse_set(text)};
  if (take_if(text, '+')) {
    items_.push_back(item);
    item.kind = Item::Kind::most;
  } else if (take_if(text, '*')) {
    item.kind = Item::Kind::most;
  } else if (take_if(text, '-')) {
    item.kind = Item::Kind::fewest;
  } else if (take_if(text, '?')) {
    item.kind = Item::Kind::optional;
  }
  items_.push_back(item);
}

void Pattern::parse_capture(std::string_view& text) {
  if (take_byte(text) == '(') {
    if (capture_count_ == captures_.size()) fail(lua_, "malformed pattern (too many captures)");
    captures_[capture_count_].is_position = text.starts_with(')');
    return items_.push_back({.kind = Item::Kind::open, .capture = capture_count_++});
  }
  std::size_t number = capture_count_;
  while (number > 0 && captures_[number - 1].is_closed) --number;
  if (number == 0) fail(lua_, "malformed pattern (')' closes nothing)");
  captures_[number - 1].is_closed = true;
  items_.push_back({.kind = Item::Kind::close, .capture = number - 1});
}

// The escapes that are not a set of characters: %b, %f and %1.
bool Pattern::parse_escape(std::string_view& text) {
  if (text.size() < 2 || text[0] != '%') return false;
  if (text[1] == 'b') {
    if (text.size() < 4) fail(lua_, "malformed pattern (missing arguments to '%b')");
    items_.push_back({.kind = Item::Kind::balanced, .opener = text[2], .closer = text[3]});
    text.remove_prefix(4);
  } else if (text[1] == 'f') {
    text.remove_prefix(2);
    if (!text.starts_with('[')) fail(lua_, "malformed pattern (missing '[' after '%f')");
    items_.push_back({.kind = Item::Kind::frontier, .set = parse_set(text)});
  } else if (text[1] >= '0' && text[1] <= '9') {
    const auto number = static_cast<std::size_t>(text[1] - '1');
    if (number >= capture_count_ || !captures_[number].is_closed) {
      fail(lua_, std::string("malformed pattern (invalid capture index %") + text[1] + ")");
    }
    items_.push_back({.kind = Item::Kind::repeat, .capture = number});
    text.remove_prefix(2);
  } else {
    return false;
  }
  return true;
}

Pattern::Set Pattern::parse_set(std::string_view& text) const {
  const unsigned char first = take_byte(text);
  if (first == '.') return Set().set();
  if (first == '[') return parse_bracket(text);
  if (first != '%') return Set().set(first);
  if (text.empty()) fail(lua_, "malformed pattern (ends with '%')");
  return escaped_set(take_byte(text));
}

Pattern::Set Pattern::parse_bracket(std::string_view& text) const {
  const bool is_negated = take_if(text, '^');
  // The first character is a member even if it is ']'.
  std::size_t end = 0;
  while (end < text.size() && (end == 0 || text[end] != ']')) end += text[end] == '%' ? 2 : 1;
  if (end >= text.size()) fail(lua_, "malformed pattern (missing ']')");
  std::string_view members = text.substr(0, end);
  text.remove_prefix(end + 1);
  Set set;
  while (!members.empty()) {
    const unsigned char first = take_byte(members);
    if (first == '%' && !members.empty()) {
      set |= escaped_set(take_byte(members));
    } else if (members.size() >= 2 && take_if(members, '-')) {
      for (std::size_t byte = first, last = take_byte(members); byte <= last; ++byte) set.set(byte);
    } else {
      set.set(first);
    }
  }
  return is_negated ? ~set : set;
}

std::optional<std::size_t> Pattern::match(std::string_view subject, std::size_t start) {
  subject_ = subject;
  return match_from(0, start, 0);
}

bool Pattern::accepts(const Item& item, std::size_t at) const {
  return at < subject_.size() && item.set[static_cast<unsigned char>(subject_[at])];
}

std::optional<std::size_t> Pattern::match_from(std::size_t item, std::size_t at,
                                               std::size_t depth) {
  if (depth > deepest_backtracking) fail(lua_, "the pattern is too complex");
  meter(lua_).spend();
  for (; item < items_.size(); ++item) {
    const Item& current = items_[item];
    meter(lua_).spend();
    if (current.kind == Item::Kind::fewest) {
      for (; accepts(current, at); ++at) {
        if (const auto end = match_from(item + 1, at, depth + 1)) return end;
      }
    } else if (current.kind == Item::Kind::most || current.kind == Item::Kind::optional) {
      const std::size_t limit = current.kind == Item::Kind::most ? subject_.size() : at + 1;
      std::size_t far = at;
      while (far < limit && accepts(current, far)) ++far;
      meter(lua_).spend(far - at);
      for (; far > at; --far) {
        if (const auto end = match_from(item + 1, far, depth + 1)) return end;
      }
    } else if (const auto next = step(current, at)) {
      at = *next;
    } else {
      return std::nullopt;
    }
  }
  return at;
}

// For the items that can match in one way only.
std::optional<std::size_t> Pattern::step(const Item& item, std::size_t at) {
  const auto past = [at](bool matches, std::size_t length) {
    return matches ? std::optional(at + length) : std::nullopt;
  };
  Capture& capture = captures_[item.capture];
  switch (item.kind) {
    case Item::Kind::open:
      return capture.start = at;
    case Item::Kind::close:
      return capture.end = at;
    case Item::Kind::end:
      return past(at == subject_.size(), 0);
    case Item::Kind::repeat: {
      const std::string_view text = subject_.substr(capture.start, capture.end - capture.start);
      meter(lua_).spend(text.size());
      return past(!capture.is_position && subject_.substr(at).starts_with(text), text.size());
    }
    case Item::Kind::frontier: {
      const bool before = at == 0 ? item.set[0] : accepts(item, at - 1);
      return past(!before && (at == subject_.size() ? item.set[0] : accepts(item, at)), 0);
    }
    case Item::Kind::balanced:
      if (!subject_.substr(at).starts_with(item.opener)) return std::nullopt;
      for (std::size_t open = 1, far = at + 1; far < subject_.size(); ++far) {
        meter(lua_).spend();
        if (subject_[far] == item.closer) {
          if (--open == 0) return far + 1;
        } else if (subject_[far] == item.opener) {
          ++open;
        }
      }
      return std::nullopt;
    default:
      return past(accepts(item, at), 1);
  }
}

void Pattern::push_capture(std::size_t number, std::string_view whole) const {
  if (number == 0 && !has_captures()) return push_text(lua_, whole);
  if (number >= capture_count_) {
    fail(lua_, "invalid capture index %" + std::to_string(number + 1) + " in replacement string");
  }
  const Capture& capture = captures_[number];
  if (capture.is_position) return lua_pushinteger(lua_, static_cast<lua_Integer>(capture.end) + 1);
  push_text(lua_, subject_.substr(capture.start, capture.end - capture.start));
}

int Pattern::push_captures(std::string_view whole) const {
  const int count = std::max(static_cast<int>(capture_count_), 1);
  luaL_checkstack(lua_, count, "too many captures");
  for (int number = 0; number < count; ++number) push_capture(number, whole);
  return count;
}

}  // namespace tenure::game::lua
