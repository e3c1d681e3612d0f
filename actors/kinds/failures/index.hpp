// The actor that knows which worlds have failures, so that listing them need not search the
// cluster. The failures themselves are their worlds' rows.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_failure_index(OwnRows& rows);

}  // namespace tenure::actors
