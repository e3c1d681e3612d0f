// Reads the `history` of a game's definition.
#pragma once

#include "game/script/lua/definition/table_reader.hpp"

namespace tenure::game::lua {

// The Game checks the ranges.
HistoryPolicy read_history(const TableReader& reader);

}  // namespace tenure::game::lua
