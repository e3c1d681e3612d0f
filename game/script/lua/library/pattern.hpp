// Lua's patterns, matched under the Meter. Lua's own matcher cannot be interrupted, and a pattern
// that backtracks can keep it busy for years.
#pragma once

#include <array>
#include <bitset>

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

class Pattern {
 public:
  // Fails for a malformed pattern. Without `may_anchor`, a leading '^' is an ordinary character.
  Pattern(lua_State* lua, std::string_view text, bool may_anchor);

  bool is_anchored() const { return is_anchored_; }
  // The end of the match that starts at `start`.
  std::optional<std::size_t> match(std::string_view subject, std::size_t start);

  // Of the last match. A pattern with no captures has `whole` as its first.
  void push_capture(std::size_t number, std::string_view whole) const;
  int push_captures(std::string_view whole) const;
  bool has_captures() const { return capture_count_ > 0; }

 private:
  using Set = std::bitset<256>;

  struct Item {
    enum class Kind { one, optional, most, fewest, open, close, repeat, balanced, frontier, end };

    Kind kind = Kind::one;
    Set set;
    std::size_t capture = 0;
    char opener = 0;
    char closer = 0;
  };

  struct Capture {
    std::size_t start = 0;
    std::size_t end = 0;
    bool is_position = false;
    bool is_closed = false;
  };

  // Each takes what it reads from the front of `text`.
  void parse_item(std::string_view& text);
  void parse_capture(std::string_view& text);
  bool parse_escape(std::string_view& text);
  Set parse_set(std::string_view& text) const;
  Set parse_bracket(std::string_view& text) const;

  std::optional<std::size_t> match_from(std::size_t item, std::size_t at, std::size_t depth);
  std::optional<std::size_t> step(const Item& item, std::size_t at);
  bool accepts(const Item& item, std::size_t at) const;

  lua_State* lua_;
  bool is_anchored_ = false;
  std::vector<Item> items_;
  std::array<Capture, 32> captures_;
  std::size_t capture_count_ = 0;
  std::string_view subject_;
};

}  // namespace tenure::game::lua
