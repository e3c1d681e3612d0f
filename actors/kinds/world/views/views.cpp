#include "actors/kinds/world/views/views.hpp"

#include "game/views/view_diff.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

Notice encoded_patch(Seq seq, const game::EncodedOps& common, const game::EncodedOps& own) {
  Notice notice{{}, "patch", {{"seq", seq.value}}, seq, Delivery::with_base};
  std::string& bytes = notice.encoded.emplace_back("ops", "").second;
  bytes.reserve(common.bytes.size() + own.bytes.size() + sizeof(std::uint64_t));
  Packer(bytes).array(common.count + own.count);
  bytes.append(common.bytes).append(own.bytes);
  return notice;
}

}  // namespace

void add_event_frames(const game::Step& step, Seq seq, const UserId& viewer,
                      const std::vector<SubscriberId>& to, std::vector<Notice>& frames) {
  for (const game::Event& event : step.events) {
    if (!event.is_for(viewer)) continue;
    frames.push_back(
        {to,
         "event",
         {{"seq", seq.value}, {"name", event.name}, {"data", event.data}, {"more", true}}});
  }
}

void Views::stamp(const game::Game& game, const UserId& viewer, Notice& frame) const {
  if (!game.play().timestep) return;
  frame.body.emplace("time", model_->time());
  frame.body.emplace("tick", game::stored_pace(model_->tree()).ticks);
  if (!game.play().inputs || viewer.empty()) return;
  const game::InputAck ack = game::stored_ack(model_->tree(), viewer);
  frame.body.emplace("consumed", ack.consumed);
  frame.body.emplace("consumed_seq", ack.seq);
}

Notice Views::snapshot_of(const game::Game& game, const UserId& viewer, game::View seen, Seq seq) {
  Notice frame = snapshot_notice({}, seq, seen.whole());
  stamp(game, viewer, frame);
  if (game.play().is_projected()) {
    sent_[viewer] = {std::move(seen), game::stored_ack(model_->tree(), viewer)};
  }
  return frame;
}

Result<Notice> Views::admit(const game::Game& game, const UserId& viewer, Seq seq,
                            Effects& effects) {
  Result<game::View> seen = game::Projection(*model_, game).view_of(viewer);
  if (!seen) return seen.error();
  const game::Outcome flush{.ends_frame = true};
  // A view that fails is another viewer's trouble, and they are told.
  std::ignore = publish(&game, flush, seq, effects);
  return snapshot_of(game, viewer, *std::move(seen), seq);
}

Status Views::publish(const game::Game* game, const game::Outcome& outcome, Seq seq,
                      Effects& effects) {
  static const game::Step no_step;
  const game::Step& step = outcome.step ? *outcome.step : no_step;
  const bool is_projected = game != nullptr && game->play().is_projected();
  const bool has_new_rules =
      std::exchange(game_, game) != game || step.command == game::migrate_step;
  if (!std::exchange(was_projected_, is_projected) && !is_projected) {
    if (outcome.step) audience_->publish(step, seq, effects.notices);
    return {};
  }
  if (outcome.step) audience_->publish_chunks(step, seq, effects.notices);
  if (game == nullptr) {
    // Only the rules know what is hidden. Viewers get snapshots once there are rules again.
    was_projected_ = true;
    return {};
  }
  if (has_new_rules) return send_snapshots(*game, step, seq, effects);

  is_behind_ = is_behind_ || outcome.step;
  const bool may_wait = game->play().timestep && !outcome.ends_frame && step.events.empty() &&
                        (!outcome.step || step.command == "engine.tick");
  return is_behind_ && !may_wait ? send_patches(*game, step, seq, effects) : Status();
}

Status Views::send_snapshots(const game::Game& game, const game::Step& step, Seq seq,
                             Effects& effects) {
  sent_.clear();
  is_behind_ = false;
  Status status;
  game::Projection projection(*model_, game);
  for (const UserId& viewer : audience_->viewers()) {
    Result<game::View> seen = projection.view_of(viewer);
    if (!seen) {
      status = seen.error();
      audience_->close_views(viewer, seen.error().code, effects);
      continue;
    }
    const std::vector<SubscriberId> to = audience_->views_of(viewer);
    add_event_frames(step, seq, viewer, to, effects.notices);
    effects.notices.emplace_back(snapshot_of(game, viewer, *std::move(seen), seq)).to = to;
  }
  return status;
}

Status Views::send_patches(const game::Game& game, const game::Step& step, Seq seq,
                           Effects& effects) {
  is_behind_ = false;
  std::erase_if(sent_, [this](const auto& sent) { return !audience_->is_viewer(sent.first); });
  game::Projection projection(*model_, game);
  // The views that are replaced, which must outlive the diff.
  std::vector<game::View> earlier;
  earlier.reserve(sent_.size());
  game::ViewDiff diff;
  game::EncodedOps ops;
  std::map<const Value*, std::size_t> shared_frames;
  std::vector<Audience::ViewFrame> frames;
  std::optional<Error> failure;
  for (auto& [viewer, sent] : sent_) {
    // A view that has used up its time would hold the world up as long for each of the others.
    if (failure && failure->message.ends_with("(time_limit)")) {
      audience_->close_views(viewer, Code::overloaded, effects);
      continue;
    }
    Result<game::View> seen = projection.view_of(viewer);
    if (!seen) {
      failure = seen.error();
      audience_->close_views(viewer, failure->code, effects);
      continue;
    }
    const game::View& before = earlier.emplace_back(std::exchange(sent.seen, *std::move(seen)));
    const game::EncodedOps& common = diff.common(before, sent.seen);
    ops.count = 0;
    ops.bytes.clear();
    diff.add_own(before, sent.seen, ops);
    const game::InputAck ack = game::stored_ack(model_->tree(), viewer);
    if (std::exchange(sent.ack, ack) == ack && ops.count + common.count == 0) continue;
    if (ops.count == 0 && !game.play().inputs) {
      const auto [shared, is_first] = shared_frames.try_emplace(before.common.get(), frames.size());
      if (!is_first) {
        frames[shared->second].viewers.push_back(viewer);
        continue;
      }
    }
    frames.push_back({{viewer}, encoded_patch(seq, common, ops)});
    stamp(game, viewer, frames.back().patch);
  }
  audience_->publish_projected(std::move(frames), step, seq, effects.notices);
  return failure ? Status(*failure) : Status();
}

}  // namespace tenure::actors
