#include "game/text/names.hpp"

#include <algorithm>

#include "game/limits.hpp"
#include "wire/text.hpp"

namespace tenure::game {

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= max_name_bytes && one_line(text) == text;
}

std::string one_line(std::string_view text) {
  constexpr std::size_t longest = 1024;
  constexpr std::string_view dots = "...";
  std::string line(text.substr(0, longest));
  if (text.size() > longest) {
    std::size_t cut = longest - dots.size();
    while (cut > 0 && (static_cast<unsigned char>(line[cut]) & 0xC0U) == 0x80U) --cut;
    line.replace(cut, std::string::npos, dots);
  }
  std::ranges::replace_if(line, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  if (!is_utf8(line)) std::ranges::replace_if(line, [](unsigned char c) { return c > 0x7f; }, '?');
  return line;
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  std::string list = names.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + quote(names[i]);
  }
  if (names.size() > most) list += " and " + std::to_string(names.size() - most) + " more";
  return list;
}

}  // namespace tenure::game
