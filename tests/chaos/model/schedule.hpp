// Which faults a chaos run injects, where, and for how long. A seed decides all of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wire/ids.hpp"

namespace tenure::chaos {

// docs/internals/reliability.md describes each.
enum class FaultKind {
  drain,
  sync_error,
  full_disk,
  flip_bit,
  zero_page,
  cut_file,
  delete_file,
  disk_stall,
  kill,
  wipe,
  freeze,
  sigterm,
  power_loss,
  blackout,
  isolate,
  cut_link,
  one_way,
  etcd_freeze,
  etcd_kill,
  clock_jump,
};

inline constexpr std::array fault_names{"drain",      "sync_error",  "full_disk",   "flip_bit",
                                        "zero_page",  "cut_file",    "delete_file", "disk_stall",
                                        "kill",       "wipe",        "freeze",      "sigterm",
                                        "power_loss", "blackout",    "isolate",     "cut_link",
                                        "one_way",    "etcd_freeze", "etcd_kill",   "clock_jump"};

inline constexpr std::size_t node_count = 3;
inline constexpr std::chrono::seconds longest_clock_jump{3600};

std::string name_of(FaultKind kind);
// From names with commas between them. Empty if one is unknown.
std::optional<std::vector<FaultKind>> parse_kinds(std::string_view names);
bool needs_network(FaultKind kind);
// Whether it damages the files of a store.
bool is_damage(FaultKind kind);
// All kinds, or those that can do without a network namespace.
std::vector<FaultKind> fault_kinds(bool with_network);

// How a fault damages files.
struct DamagePlan {
  enum class Target { log, mark, identity, table, manifest, current };
  // What the node is when the harm is done.
  enum class Moment { stopped, killed, running };

  Target target = Target::log;
  Moment moment = Moment::stopped;
  // The fault's other node is harmed too.
  bool hits_both = false;
  // The rest are for a running node. It is restarted only once it has mended what it can find.
  bool restarts_late = false;
  // The harm is repeated until a shard has had to be refilled.
  bool insists = false;

  bool operator==(const DamagePlan&) const = default;
};

struct Fault {
  FaultKind kind = FaultKind::kill;
  NodeName node;
  // Another node, for the kinds that need two.
  NodeName other;
  // Decides the rest: a direction, the size of a jump, where a write is torn.
  std::uint64_t dice = 0;
  // For the kinds that damage files.
  DamagePlan damage{};

  // "cut_link a b".
  std::string describe() const;
  bool operator==(const Fault&) const = default;
};

// Faults that begin one after another, last together, and end together.
struct Round {
  std::vector<Fault> faults;
  // Between two beginnings, and after the last.
  Millis stagger{0};
  Millis hold{0};
  // It does not wait for the cluster to recover from the round before.
  bool is_hasty = false;

  bool operator==(const Round&) const = default;
};

// The kinds are dealt like cards, so that each comes as often as `kinds` has it. The first deal has
// one fault a round, and later ones up to three. Only one fault of a round wipes or damages disks,
// and only in a whole cluster: more is not promised. The first damage of each kind is such that the
// node cannot miss it.
std::vector<Round> make_schedule(std::uint64_t seed, std::size_t faults,
                                 const std::vector<FaultKind>& kinds);

}  // namespace tenure::chaos
