#include "actors/kinds/world/views/reader.hpp"

#include <algorithm>

#include "game/chunk_key.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// Sorted, and each once.
Result<std::vector<std::string>> requested_chunk_keys(const Value& input) {
  Fields fields(input);
  const Array* listed = fields.optional_array("keys");
  if (listed == nullptr) fields.reject("keys", R"(is missing; give an array such as ["0,0"])");
  if (const Status read = fields.status(); !read) return read.error();
  std::set<std::string> keys;
  for (const Value& item : *listed) {
    const auto* key = item.get_if<std::string>();
    if (key == nullptr) return Error{Code::bad_request, R"("keys" must hold only strings)"};
    if (const Status sound = game::check_chunk_key(*key); !sound) return sound.error();
    keys.insert(*key);
    if (keys.size() > game::max_chunks_per_read) {
      return Error{Code::too_large, R"("keys" names more than )" +
                                        std::to_string(game::max_chunks_per_read) +
                                        " chunks; ask in several requests"};
    }
  }
  return std::vector(keys.begin(), keys.end());
}

Result<Value> read_at(Result<Value> read, Seq seq) {
  if (read) read->as<Map>()["seq"] = seq.value;
  return read;
}

Result<Value> chunks_view(game::WorldModel& model, const std::vector<std::string>& keys) {
  Result<Value> chunks = model.chunks(keys);
  if (!chunks) return chunks;
  Map view;
  view.emplace("chunks", *std::move(chunks));
  return view;
}

}  // namespace

Value world_meta(const game::WorldModel& model, Seq seq) {
  return *read_at(model.meta(), seq);
}

Result<Value> WorldReader::chunks(const Call& call, const Effects& effects) {
  const Result<std::vector<std::string>> keys = requested_chunk_keys(call.input);
  if (!keys) return keys.error();
  return read_at(chunks_view(*model_, *keys), seq_before(effects));
}

Result<Interest> WorldReader::view_interest(const Call& call, const game::Game& game) const {
  Fields fields(call.input);
  const bool spectate = fields.optional_flag("spectate").value_or(false);
  const auto code = fields.optional_text("join_code", game::max_join_code_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  if (!spectate) {
    if (!model_->is_member(call.user)) return model_->view(call.user).error();
    return Interest{.user = call.user};
  }
  if (!call.admin && game.play().interest && model_->is_member(call.user)) {
    return Error{Code::forbidden, "a member may not spectate this game; leave the world first"};
  }
  const Status may =
      call.admin ? Status() : game::check_spectator(*model_, game, code.value_or(""));
  if (!may) return may.error();
  return Interest{.user = call.user, .as_member = false, .spectates = true};
}

Result<Value> WorldReader::get(const Call& call, const Effects& effects) {
  const Seq seq = seq_before(effects);
  const Result<game::GamePtr> game = game_();
  if (!game) return game.error();
  const Result<Interest> interest = view_interest(call, **game);
  if (!interest) return interest.error();
  if (!interest->spectates) return read_at(game::member_view(*model_, **game, call.user), seq);
  const Result<game::View> seen = game::Projection(*model_, **game).view_of({});
  return seen ? read_at(seen->whole(), seq) : seen.error();
}

Result<Value> WorldReader::subscribe(const Call& call, Interest::Topic topic, Effects& effects) {
  const SubscriberId id = *effects.subscriber;
  const Seq seq = seq_before(effects);
  Fields fields(call.input);
  const auto count = [&](const char* name) {
    return fields.optional_integer(name, 0, std::numeric_limits<std::int64_t>::max());
  };
  std::optional<Resume> resume;
  if (const auto since = count("since")) {
    // The counts are from a gateway that renews the subscription in the middle of a step.
    resume = {Seq{static_cast<std::uint64_t>(*since)}, count("passed").value_or(0),
              count("passed_events").value_or(0)};
  }
  if (const Status read = fields.status(); !read) return read.error();
  if (const Status room = audience_->check_room(call.user); !room) return room.error();
  Map reply{{"seq", seq.value}};
  if (topic == Interest::Topic::view) {
    const Status started = start_view(call, resume, effects);
    return started ? Result<Value>(reply) : started.error();
  }

  Interest interest{topic, call.user, !call.admin};
  if (topic == Interest::Topic::meta) {
    effects.notices.push_back(meta_notice({id}, seq, world_meta(*model_, seq)));
  } else {
    Result<std::vector<std::string>> keys = requested_chunk_keys(call.input);
    if (!keys) return keys.error();
    interest.keys = *std::move(keys);
    if (!resume || !resume_patches(interest, *resume, effects)) {
      Result<Value> view = chunks_view(*model_, interest.keys);
      if (!view) return view.error();
      effects.notices.push_back(snapshot_notice({id}, seq, *std::move(view)));
    }
  }
  audience_->add(id, std::move(interest));
  return reply;
}

Status WorldReader::start_view(const Call& call, const std::optional<Resume>& resume,
                               Effects& effects) {
  const Result<game::GamePtr> game = game_();
  if (!game) return game.error();
  Result<Interest> interest = view_interest(call, **game);
  if (!interest) return interest.error();
  const SubscriberId id = *effects.subscriber;
  const bool is_projected = (*game)->play().is_projected();
  if (is_projected || !resume || !resume_patches(*interest, *resume, effects)) {
    Result<Notice> snapshot =
        views_->admit(**game, interest->viewer(), seq_before(effects), effects);
    if (!snapshot) return snapshot.error();
    if (is_projected && resume) {
      std::ranges::move(missed_events(*interest, *resume, effects),
                        std::back_inserter(effects.notices));
    }
    effects.notices.emplace_back(*std::move(snapshot)).to = {id};
  }
  audience_->add(id, *std::move(interest));
  return {};
}

std::optional<WorldReader::Steps> WorldReader::steps_after(Seq since, Seq seq) const {
  Steps steps;
  if (since == seq) return steps;
  if (since > seq || seq.value - since.value > max_resumed_steps) return std::nullopt;
  const auto events = rows_->events(since.next(), seq.next(), max_resumed_log_bytes);
  if (!events || events->size() != seq.value - since.value) return std::nullopt;
  for (const auto& [at, bytes] : *events) {
    Result<game::Step> step = unpack<game::Step>(bytes);
    if (!step) return std::nullopt;
    steps.emplace_back(at, *std::move(step));
  }
  return steps;
}

bool WorldReader::resume_patches(const Interest& interest, const Resume& resume,
                                 Effects& effects) const {
  const std::optional<Steps> steps = steps_after(resume.since, seq_before(effects));
  if (!steps) return false;
  Audience alone;
  alone.add(*effects.subscriber, interest);
  std::vector<Notice> frames;
  for (const auto& [at, step] : *steps) {
    // What happened before the user joined is not theirs to see, and other rules may have hidden
    // it.
    if (interest.as_member && game::admits(step.patch, interest.user)) return false;
    if (step.command == game::migrate_step || step.command == game::forget_step ||
        step.command == "engine.create") {
      return false;
    }
    alone.publish(step, at, frames);
    if (frames.size() > max_resumed_frames) return false;
  }
  if (resume.frames > std::ssize(frames)) return false;
  std::move(frames.begin() + resume.frames, frames.end(), std::back_inserter(effects.notices));
  return true;
}

std::vector<Notice> WorldReader::missed_events(const Interest& interest, const Resume& resume,
                                               const Effects& effects) const {
  std::vector<Notice> frames;
  for (const auto& [at, step] : steps_after(resume.since, seq_before(effects)).value_or(Steps())) {
    if (interest.as_member && game::admits(step.patch, interest.user)) frames.clear();
    add_event_frames(step, at, interest.viewer(), {*effects.subscriber}, frames);
    if (frames.size() > max_resumed_frames) return {};
  }
  frames.erase(frames.begin(), frames.begin() + std::min(resume.events, std::ssize(frames)));
  return frames;
}

}  // namespace tenure::actors
