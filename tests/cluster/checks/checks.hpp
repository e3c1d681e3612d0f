// What the cluster tests share. They use REQUIRE where the nodes' logs would explain a failure:
// only an exception makes a Cluster print them.
#pragma once

#include "tests/cluster/harness/bank.hpp"
#include "tests/support/printing.hpp"

namespace tenure::testing {

// The fields of a request, from JSON.
Map fields(std::string_view text);

// Adds the game "lab", whose commands are echo, store, add, debit_and_throw and spin.
void add_lab_game(const Cluster& cluster);
inline const std::string lab_throw_site = "lab.lua:15";
Map lab_command(const std::string& world, const std::string& command, Value input = {});

// The world's state as "ada" reads it at the node `via`.
Value state_of(const Cluster& cluster, const NodeName& via, const std::string& world);
// Each transfer of the ledger took effect once, and no other did.
void require_intact(const Value& state, const Ledger& ledger);

bool is_unknown_outcome(const Result<Value>& result);
// Sends a read or a keyed write as "ada", again and again until its outcome is known.
Result<Value> insist(const Cluster& cluster, const NodeName& via, std::string_view op,
                     const Map& request);

}  // namespace tenure::testing
