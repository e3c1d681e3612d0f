// The actor that holds one user's sessions, by the rules of
// game/services/sessions/session_index.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* sessions_kind();

}  // namespace tenure::actors
