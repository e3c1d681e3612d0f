// WorldReader: the reads of a world that exists, and the start of its subscriptions. For the
// world's actor. Nothing here makes a step.
#pragma once

#include "actors/world/audience.hpp"
#include "game/world_model.hpp"

namespace tenure::actors {

// A subscription resumes from the log if it has missed no more than all of these.
inline constexpr std::uint64_t max_resumed_steps = 4096;
inline constexpr std::size_t max_resumed_log_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_resumed_frames = 8192;

// The last step before the call that has these effects.
inline Seq seq_before(const Effects& effects) {
  return {effects.seq.value - 1};
}

// As world.meta gives it.
Value world_meta(const game::WorldModel& model, Seq seq);

class WorldReader {
 public:
  // All three must outlive it.
  WorldReader(game::WorldModel& model, Audience& audience, OwnRows& rows)
      : model_(&model), audience_(&audience), rows_(&rows) {}

  // world.get, meta, chunks, flush and the three that subscribe; otherwise `unknown_op`.
  Result<Value> handle(const Call& call, Effects& effects);

 private:
  Result<Value> chunks(const Call& call, Seq seq);
  Result<Value> subscribe(const Call& call, Interest::Topic topic, Effects& effects);
  Result<Notice> first_frame(const Interest& interest, SubscriberId id, Seq seq);
  // The frames after `since`, up to and including those of `seq`. None if the log cannot give them.
  std::optional<std::vector<Notice>> missed(const Interest& interest, SubscriberId id, Seq since,
                                            Seq seq) const;

  game::WorldModel* model_;
  Audience* audience_;
  OwnRows* rows_;
};

}  // namespace tenure::actors
