// What a game may call things, and how its words get into errors. Pure.
#pragma once

#include <string>
#include <vector>

namespace tenure::game {

// A game's own words, made fit for a message or a log: UTF-8, no control characters, at most 1 KiB.
std::string one_line(std::string_view text);
// Whether `text` is one line of 1 to `max_name_bytes` bytes.
bool is_name(std::string_view text);
// The first few names, quoted, for an error that says what there is.
std::string list_names(const std::vector<std::string>& names);

}  // namespace tenure::game
