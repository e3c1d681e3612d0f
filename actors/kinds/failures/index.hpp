// The actor that knows which worlds have failures, so that listing them need not search the
// cluster. The failures themselves are their worlds' rows.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* failures_kind();

}  // namespace tenure::actors
