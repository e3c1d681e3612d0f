// Applies RFC 6902 operations as a client would. It shares no code with wire/patch.hpp, so that a
// test can hold the server's patches against the standard.
#pragma once

#include "wire/value.hpp"

namespace tenure::testing {

// Throws if an operation is malformed or does not fit.
void apply_json_patch(Value& document, const Array& ops);

}  // namespace tenure::testing
