// How an actor that is too damaged to load is deleted all the same.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

// For a call that deletes its actor: the rows and letters from which a new instance finishes the
// job. Nothing for any other.
using Disposal = std::function<std::optional<Effects>(const Call&)>;

// The commit that drops all that the actor has, and leaves those rows and letters.
storage::Commit reset_commit(const storage::ActorKey& actor, Effects remains, Timestamp now);

// That commit, if the call is one that `disposal` names, or brings
// a letter that erases it.
std::optional<storage::Commit> disposal_commit(const Call& call, const Activation& activation,
                                               const Disposal& disposal, Timestamp now);

}  // namespace tenure::actors
