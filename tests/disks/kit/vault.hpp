// The game "vault". Its worlds keep notes that do not compress, so a test finds them on the disk.
#pragma once

#include "tests/cluster/harness/cluster.hpp"

namespace tenure::testing {

// With few shards, and quick to evict. A cluster of several nodes has one etcd outside them.
ClusterOptions vault_options(std::size_t nodes, Settings settings = {});

// Its players are saved. The commands are `note`, which keeps its input and gives the number of
// notes; `earn`, which gives the player a coin and a point; and `remind`, which sets a timer.
void add_vault_game(const Cluster& cluster);

// "v0", "v1" and so on.
std::string vault(int number);
// A world's note of that number, from 0.
std::string note_of(const std::string& world, int number);

// These go through node a. The first makes the vaults from 0 on, each with its first note.
void open_vaults(const Cluster& cluster, int count);
void add_note(const Cluster& cluster, const std::string& world, int number);
Result<Value> join_vault(const Cluster& cluster, const UserId& user, const std::string& world);
// Gives the player's coins.
Value earn_coin(const Cluster& cluster, const UserId& user, const std::string& world);

Result<Value> notes_in(const Cluster& cluster, const std::string& world, const NodeName& via = "a");
// What that gives for a world with so many notes.
Value first_notes(const std::string& world, int count);

}  // namespace tenure::testing
