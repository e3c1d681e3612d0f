// The JSON codec. Integers are exact to 64 bits, and a float stays a float: 1.0 is written "1.0".
#pragma once

#include "wire/builder.hpp"

namespace tenure {

// `bad_request` with line and column, or `too_large`. A byte order mark is skipped.
Result<Value> from_json(std::string_view text, const DecodeLimits& limits = {});

// Always valid JSON: bytes of a string that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value);
// The same over several lines, for people.
std::string to_pretty_json(const Value& value);

}  // namespace tenure
