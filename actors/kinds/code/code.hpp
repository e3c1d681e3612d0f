// The code actor: it stores the games that have been deployed, hands them to the nodes, and knows
// what each node runs. It serves admin.upload, admin.deploy and admin.games.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* code_kind();

}  // namespace tenure::actors
