// Deliberate faults, each of which breaks one rule, to show that the simulator can fail. They exist
// only in a second build of this folder, with TENURE_MUTATIONS, that tests/sim/ links. In any other
// build `mutated` is the constant false. Only source files of this folder and that test include it.
#pragma once

namespace tenure::replication {

enum class Mutation {
  none,
  commit_without_last_copy,
  ack_before_sync,
  ignore_fence,
  take_over_out_of_sync,
  ack_log_length,
  shrink_before_confirmed,
  grow_without_waiting,
  forget_unanswered,
  ignore_store_id,
  read_without_round,
  hand_over_to_any,
  skip_inquiry,
  recover_longest_log,
  erase_on_old_record,
  refill_unchecked,
  refill_in_sync,
};

#ifdef TENURE_MUTATIONS
inline Mutation active_mutation = Mutation::none;

inline bool mutated(Mutation mutation) {
  return mutation == active_mutation;
}
#else
constexpr bool mutated(Mutation /*mutation*/) {
  return false;
}
#endif

}  // namespace tenure::replication
