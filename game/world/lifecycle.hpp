// The steps that make a world, move it to other code and close it, and its record of that code.
#pragma once

#include "game/world/core.hpp"
#include "game/world/create_options.hpp"

namespace tenure::game {

// The step that moves a world to other code, and the `reason`s of its two errors.
inline constexpr std::string_view migrate_step = "engine.migrate";
inline constexpr std::string_view migration_failed = "migration_failed";
inline constexpr std::string_view code_too_old = "code_too_old";

// `world_exists`, or what `init` gives. With no seed, nobody can foresee its random numbers.
Result<Outcome> create_world(WorldCore& core, const Game& game, CreateOptions options,
                             Timestamp now, std::optional<std::uint64_t> seed);
// Records that the world runs this code from now on, and runs its `migrate` if its version is
// higher. `script_error` if that fails, and `unavailable` if the version is lower.
Result<Outcome> migrate_world(WorldCore& core, const Game& game, const CodeStamp& stamp,
                              Timestamp now);
// `world_not_found`. No step if it is closed already. Members stay until they leave.
Result<Outcome> close_world(WorldCore& core, Timestamp now);

// As its creation or its last migration recorded them.
std::int64_t stored_version(const Value& tree);
CodeStamp stored_code(const Value& tree);

}  // namespace tenure::game
