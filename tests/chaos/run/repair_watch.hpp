// What the nodes say of damage and its repair, in their status, metrics and logs. For the main
// thread. A node that does not answer is taken to be neither sound nor in sync.
#pragma once

#include "tests/chaos/run/testbed.hpp"

namespace tenure::chaos {

class RepairWatch {
 public:
  explicit RepairWatch(Testbed& testbed) : testbed_(&testbed) {}

  // Whether the node sees itself in sync for every shard.
  bool is_in_sync(const NodeName& node) const;
  // Until each node's scrub has made a whole pass that began after this call.
  void await_scrub(const std::vector<NodeName>& nodes);
  // The same with a pass that began after the node's start.
  void await_first_scrub(const std::vector<NodeName>& nodes);
  // Until no node knows of damage or is being refilled, and every shard has all its copies.
  void await_sound();
  // A node's counters end with its process, so call this before one that had damage is stopped.
  void read_counters();

  std::int64_t stores_set_aside() const;
  std::int64_t shards_refilled() const;
  std::vector<Effect> effects();

 private:
  struct Counters {
    std::int64_t found = 0;
    std::int64_t repairs = 0;
    std::int64_t damaged_shards = 0;
    std::int64_t scrub_passes = 0;
  };

  std::optional<Counters> counters_of(const NodeName& node);
  // Gives the number that the node has made by then.
  std::int64_t await_passes(const NodeName& node, std::int64_t least);
  bool is_sound(const NodeName& node);
  std::int64_t times_logged(std::string_view words) const;

  Testbed* testbed_;
  // The last that each process showed.
  std::map<pid_t, Counters> counters_;
};

}  // namespace tenure::chaos
