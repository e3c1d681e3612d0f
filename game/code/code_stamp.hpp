// Which code a game is, as a world records it.
#pragma once

#include <string>

#include "wire/ids.hpp"

namespace tenure::game {

struct CodeStamp {
  // Of the game's files. Empty for a game that was made in memory.
  std::string hash;
  // The time of the game's last deploy, which rises with each one. 0 if there has been none.
  Timestamp release = 0;
  // A forced deploy has said that worlds which have kept their chunks are to drop them.
  bool drops_chunks = false;
};

}  // namespace tenure::game
