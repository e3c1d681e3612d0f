// InitWatcher: notices, for `tenure dev`, that a game's `init` now makes another world than it did.
// Worlds outlive their code, so those that exist do not follow such an edit. It goes by what `init`
// writes and not by its text, since a constant or a helper may be what has changed.
#pragma once

#include <filesystem>

#include "game/code/bundle.hpp"
#include "game/limits.hpp"

namespace tenure::cli {

class InitWatcher {
 public:
  // `file` keeps what it has seen from one run to the next. `reset_flags` follow the command that
  // it offers.
  InitWatcher(std::filesystem::path file, const game::Limits& limits, std::string reset_flags)
      : file_(std::move(file)), limits_(limits), reset_flags_(std::move(reset_flags)) {}

  // Logs a warning if `init` has changed, and the game's version has not risen.
  void look_at(const game::Bundle& bundle) const;

 private:
  std::filesystem::path file_;
  game::Limits limits_;
  std::string reset_flags_;
};

}  // namespace tenure::cli
