// The wording of the fix in an error about a name that is not known.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tenure {

// `"a", "b" or "c"`.
std::string list_choices(std::span<const std::string_view> names);
// `did you mean "a"?` if one of `known` is near `given`, and otherwise `use` and all of them. There
// must be at least one.
std::string suggest(std::string_view given, std::span<const std::string_view> known);

}  // namespace tenure
