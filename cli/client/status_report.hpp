// What `tenure status` prints.
#pragma once

#include <string>

#include "wire/value.hpp"

namespace tenure::cli {

// `status` is the result of admin.status. `metrics` has the `metrics` of admin.metrics by node, for
// those that answered. A field that is missing shows as "-".
std::string status_report(const Value& status, const Value& metrics);

}  // namespace tenure::cli
