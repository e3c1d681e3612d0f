// WorldReader: the reads of a world that exists, and the start of its subscriptions. For the
// world's actor. Nothing here makes a step.
#pragma once

#include "actors/kinds/world/views/views.hpp"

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
  // The references must outlive it.
  WorldReader(game::WorldModel& model, Audience& audience, Views& views, OwnRows& rows,
              GameLookup game)
      : model_(&model),
        audience_(&audience),
        views_(&views),
        rows_(&rows),
        game_(std::move(game)) {}

  // A view is a member's own, or a spectator's.
  Result<Value> get(const Call& call, const Effects& effects);
  Result<Value> subscribe(const Call& call, Interest::Topic topic, Effects& effects);
  Result<Value> chunks(const Call& call, const Effects& effects);

 private:
  // Where a subscriber stands: after that step, and some frames of the next ones.
  struct Resume {
    Seq since;
    std::int64_t frames = 0;
    std::int64_t events = 0;
  };
  using Steps = std::vector<std::pair<Seq, game::Step>>;

  Result<Interest> view_interest(const Call& call, const game::Game& game) const;
  Status start_view(const Call& call, const std::optional<Resume>& resume, Effects& effects);
  // The steps after `since`, up to and including `seq`. None if the log cannot give them.
  std::optional<Steps> steps_after(Seq since, Seq seq) const;
  // Adds their frames, if the subscriber may have them.
  bool resume_patches(const Interest& interest, const Resume& resume, Effects& effects) const;
  std::vector<Notice> missed_events(const Interest& interest, const Resume& resume,
                                    const Effects& effects) const;

  game::WorldModel* model_;
  Audience* audience_;
  Views* views_;
  OwnRows* rows_;
  GameLookup game_;
};

}  // namespace tenure::actors
