#include "wire/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include "wire/text.hpp"

namespace tenure {
namespace {

// Capitals in `from` count as small letters.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char typed : from) {
    const auto letter = static_cast<char>(std::tolower(typed));
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = std::exchange(row[i + 1], std::min({replaced, row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string list_choices(std::span<const std::string_view> names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
    list += quote(names[i]);
  }
  return list;
}

std::string suggest(std::string_view given, std::span<const std::string_view> known) {
  const auto nearest = std::ranges::min_element(
      known, {}, [&](std::string_view name) { return edit_distance(given, name); });
  const std::size_t tolerated = std::max<std::size_t>(2, nearest->size() / 3);
  if (edit_distance(given, *nearest) <= tolerated) return "did you mean " + quote(*nearest) + "?";
  return "use " + list_choices(known);
}

}  // namespace tenure
