// A world between the commit that deletes it and the end of the work that follows. The tombstone is
// a stored row with an alarm, so any owner finishes that work with no client's help.
#pragma once

#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/roster.hpp"

namespace tenure::actors {

// The actors that live with the world, in the order of their keys. Some may be empty.
std::vector<ActorId> actors_beside(const KindTable& table, const std::string& world,
                                   const Roster& roster, const OwnRows& rows);

// Erases the world's rows in this call's commit, and leaves the tombstone.
void bury_world(Effects& effects);
// What is left of a world that is deleted unread: the tombstone, and word to the lobby of each game
// that it may be of.
Effects remains_of_world(const std::string& world, const std::vector<std::string>& games);

// Gives `kind`, a world that has restored nothing yet, unless its rows hold a tombstone. Then it
// gives a kind that erases the actors beside the world, and lets nobody create it until that is
// done.
Result<std::unique_ptr<Kind>> unless_buried(std::unique_ptr<Kind> kind, const KindContext& context,
                                            std::shared_ptr<Roster> roster);

}  // namespace tenure::actors
