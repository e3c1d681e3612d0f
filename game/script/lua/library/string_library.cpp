#include <algorithm>
#include <cstring>

#include "game/script/lua/library/libraries.hpp"
#include "game/script/lua/library/pattern.hpp"
#include "game/script/lua/values.hpp"

namespace tenure::game::lua {
namespace {

// The optional third argument, which counts from 1 or back from -1, as an offset. May pass the end.
std::size_t start_offset(lua_State* lua, std::string_view subject) {
  const lua_Integer start = luaL_optinteger(lua, 3, 1);
  if (start >= 0) return std::max<lua_Integer>(start, 1) - 1;
  return std::max<lua_Integer>(std::ssize(subject) + start, 0);
}

int no_match(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int push_span(lua_State* lua, std::size_t start, std::size_t end) {
  lua_pushinteger(lua, static_cast<lua_Integer>(start) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(end));
  return 2;
}

int search(lua_State* lua, bool gives_span) {
  const std::string_view subject = check_text(lua, 1);
  const std::string_view text = check_text(lua, 2);
  std::size_t start = start_offset(lua, subject);
  if (start > subject.size()) return no_match(lua);
  if (gives_span &&
      (lua_toboolean(lua, 4) != 0 || text.find_first_of("^$*+?.([%-") == std::string_view::npos)) {
    meter(lua).spend(subject.size() - start);
    // memmem takes linear time, which std::string_view::find does not promise.
    const auto* found = static_cast<const char*>(
        memmem(subject.begin() + start, subject.size() - start, text.begin(), text.size()));
    if (found == nullptr) return no_match(lua);
    return push_span(lua, found - subject.data(), found - subject.data() + text.size());
  }
  Pattern pattern(lua, text, true);
  for (; start <= subject.size(); ++start) {
    if (const auto end = pattern.match(subject, start)) {
      const std::string_view whole = subject.substr(start, *end - start);
      if (!gives_span) return pattern.push_captures(whole);
      push_span(lua, start, *end);
      return 2 + (pattern.has_captures() ? pattern.push_captures(whole) : 0);
    }
    if (pattern.is_anchored()) break;
  }
  return no_match(lua);
}

int string_find(lua_State* lua) {
  return search(lua, true);
}

int string_match(lua_State* lua) {
  return search(lua, false);
}

// Upvalues: the subject, the pattern, where to start, and the end of the last match or -1.
int next_match(lua_State* lua) {
  const std::string_view subject = text_at(lua, lua_upvalueindex(1));
  Pattern pattern(lua, text_at(lua, lua_upvalueindex(2)), false);
  const lua_Integer last_end = lua_tointeger(lua, lua_upvalueindex(4));
  std::size_t start = std::max(last_end, lua_tointeger(lua, lua_upvalueindex(3)));
  for (; start <= subject.size(); ++start) {
    const auto end = pattern.match(subject, start);
    if (!end || static_cast<lua_Integer>(*end) == last_end) continue;
    lua_pushinteger(lua, static_cast<lua_Integer>(*end));
    lua_replace(lua, lua_upvalueindex(4));
    return pattern.push_captures(subject.substr(start, *end - start));
  }
  return 0;
}

int string_gmatch(lua_State* lua) {
  const std::size_t start = start_offset(lua, check_text(lua, 1));
  check_text(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, static_cast<lua_Integer>(start));
  lua_pushinteger(lua, -1);
  lua_pushcclosure(lua, next_match, 4);
  return 1;
}

void add_text(luaL_Buffer& out, std::string_view text) {
  luaL_addlstring(&out, text.data(), text.size());
}

void add_template(lua_State* lua, luaL_Buffer& out, const Pattern& pattern,
                  std::string_view whole) {
  std::string_view rest = text_at(lua, 3);
  for (std::size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%')) {
    meter(lua).spend();
    add_text(out, rest.substr(0, at));
    const char letter = at + 1 < rest.size() ? rest[at + 1] : '\0';
    if (letter == '%' || letter == '0') {
      add_text(out, letter == '%' ? "%" : whole);
    } else if (letter >= '1' && letter <= '9') {
      pattern.push_capture(letter - '1', whole);
      luaL_addvalue(&out);
    } else {
      fail(lua, "invalid use of '%' in replacement string");
    }
    rest.remove_prefix(at + 2);
  }
  add_text(out, rest);
}

void add_replacement(lua_State* lua, luaL_Buffer& out, const Pattern& pattern,
                     std::string_view whole) {
  if (lua_isfunction(lua, 3)) {
    lua_pushvalue(lua, 3);
    lua_call(lua, pattern.push_captures(whole), 1);
  } else if (lua_istable(lua, 3)) {
    pattern.push_capture(0, whole);
    lua_gettable(lua, 3);
  } else {
    return add_template(lua, out, pattern, whole);
  }
  if (lua_isstring(lua, -1) != 0) return luaL_addvalue(&out);
  if (lua_toboolean(lua, -1) != 0) {
    fail(lua, std::string("invalid replacement value (a ") + luaL_typename(lua, -1) + ")");
  }
  lua_pop(lua, 1);
  add_text(out, whole);
}

int string_gsub(lua_State* lua) {
  const std::string_view subject = check_text(lua, 1);
  Pattern pattern(lua, check_text(lua, 2), true);
  luaL_argexpected(lua, lua_isstring(lua, 3) || lua_isfunction(lua, 3) || lua_istable(lua, 3), 3,
                   "string/function/table");
  const lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER);
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  lua_Integer count = 0;
  std::size_t at = 0;
  std::optional<std::size_t> last_end;
  while (count < most) {
    if (const auto end = pattern.match(subject, at); end && end != last_end) {
      add_replacement(lua, out, pattern, subject.substr(at, *end - at));
      ++count;
      at = *end;
      last_end = end;
    } else if (at < subject.size()) {
      add_text(out, subject.substr(at++, 1));
    } else {
      break;
    }
    if (pattern.is_anchored()) break;
  }
  add_text(out, subject.substr(at));
  luaL_pushresult(&out);
  lua_pushinteger(lua, count);
  return 2;
}

// Lua's own loops `count` times even if there is nothing to copy.
int string_rep(lua_State* lua) {
  const std::string_view text = check_text(lua, 1);
  const lua_Integer count = luaL_checkinteger(lua, 2);
  const std::string_view separator = lua_isnoneornil(lua, 3) ? "" : check_text(lua, 3);
  const std::size_t unit = text.size() + separator.size();
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  if (count > 0 && unit > 0) {
    if (static_cast<std::size_t>(count) > meter(lua).limits().memory_bytes / unit) {
      meter(lua).exceed(meter(lua).memory_cause());
    }
    const std::size_t total = count * unit;
    char* bytes = luaL_prepbuffsize(&out, total);
    std::ranges::copy(separator, std::ranges::copy(text, bytes).out);
    for (std::size_t done = unit; done < total; done *= 2) {
      std::memcpy(bytes + done, bytes, std::min(done, total - done));
    }
    luaL_addsize(&out, total - separator.size());
  }
  luaL_pushresult(&out);
  return 1;
}

// Lua's own, which is the upvalue, would show addresses through %s and %p.
int string_format(lua_State* lua) {
  const std::string_view format = check_text(lua, 1);
  int argument = 1;
  for (std::size_t at = format.find('%'); at != std::string_view::npos;
       at = format.find('%', at + 1)) {
    meter(lua).spend();
    at = format.find_first_not_of("-+ #.0123456789", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] == 'p') fail(lua, "%p is not available: addresses differ from run to run");
    if (format[at] == '%' || ++argument > lua_gettop(lua) || format[at] != 's') continue;
    push_display(lua, argument);
    lua_replace(lua, argument);
  }
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

}  // namespace

void patch_string_library(lua_State* lua) {
  set_functions(lua, {{"find", string_find},
                      {"match", string_match},
                      {"gmatch", string_gmatch},
                      {"gsub", string_gsub},
                      {"rep", string_rep},
                      {"dump", nullptr}});
  lua_getfield(lua, -1, "format");
  lua_pushcclosure(lua, string_format, 1);
  lua_setfield(lua, -2, "format");
}

}  // namespace tenure::game::lua
