#include "actors/world/reader.hpp"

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

Result<Value> WorldReader::handle(const Call& call, Effects& effects) {
  using Topic = Interest::Topic;
  const Seq seq = seq_before(effects);
  if (call.op == "world.get") return read_at(model_->view(call.user), seq);
  // A view is a member's own. The rest is open to admins too.
  const bool needs_member = !call.admin || call.op == "world.subscribe";
  if (needs_member && !model_->is_member(call.user)) return model_->view(call.user).error();
  if (call.op == "world.meta") return world_meta(*model_, seq);
  if (call.op == "world.chunks") return chunks(call, seq);
  if (call.op == "world.subscribe") return subscribe(call, Topic::view, effects);
  if (call.op == "world.subscribe_meta") return subscribe(call, Topic::meta, effects);
  if (call.op == "world.subscribe_chunks") return subscribe(call, Topic::chunks, effects);
  if (call.op != "world.flush") return unknown_op(call.op);
  effects.snapshot = true;
  return Map{{"seq", seq.value}};
}

Result<Value> WorldReader::chunks(const Call& call, Seq seq) {
  const Result<std::vector<std::string>> keys = requested_chunk_keys(call.input);
  if (!keys) return keys.error();
  return read_at(chunks_view(*model_, *keys), seq);
}

Result<Value> WorldReader::subscribe(const Call& call, Interest::Topic topic, Effects& effects) {
  if (!effects.subscriber) return Error{Code::bad_request, call.op + " needs a WebSocket"};
  const SubscriberId id = *effects.subscriber;
  const Seq seq = seq_before(effects);
  Fields fields(call.input);
  constexpr std::int64_t any_count = std::numeric_limits<std::int64_t>::max();
  const auto since = fields.optional_integer("since", 0, any_count);
  // From a gateway that renews the subscription in the middle of a step.
  const std::int64_t passed = fields.optional_integer("passed", 0, any_count).value_or(0);
  if (const Status read = fields.status(); !read) return read.error();
  Interest interest{topic, call.user, topic == Interest::Topic::view || !call.admin};
  if (topic == Interest::Topic::chunks) {
    Result<std::vector<std::string>> keys = requested_chunk_keys(call.input);
    if (!keys) return keys.error();
    interest.keys = *std::move(keys);
  }
  if (const Status room = audience_->check_room(call.user); !room) return room.error();

  std::optional<std::vector<Notice>> frames;
  if (since && topic != Interest::Topic::meta) {
    frames = missed(interest, id, Seq{static_cast<std::uint64_t>(*since)}, seq);
  }
  if (frames && passed <= std::ssize(*frames)) {
    frames->erase(frames->begin(), frames->begin() + passed);
    effects.notices = *std::move(frames);
  } else {
    Result<Notice> first = first_frame(interest, id, seq);
    if (!first) return first.error();
    effects.notices.push_back(*std::move(first));
  }
  audience_->add(id, std::move(interest));
  return Map{{"seq", seq.value}};
}

Result<Notice> WorldReader::first_frame(const Interest& interest, SubscriberId id, Seq seq) {
  if (interest.topic == Interest::Topic::meta) {
    return meta_notice({id}, seq, world_meta(*model_, seq));
  }
  Result<Value> view = interest.topic == Interest::Topic::view
                           ? model_->view(interest.user)
                           : chunks_view(*model_, interest.keys);
  if (!view) return view.error();
  return snapshot_notice({id}, seq, *std::move(view));
}

std::optional<std::vector<Notice>> WorldReader::missed(const Interest& interest, SubscriberId id,
                                                       Seq since, Seq seq) const {
  std::vector<Notice> frames;
  if (since == seq) return frames;
  if (since > seq || seq.value - since.value > max_resumed_steps) return std::nullopt;
  const auto events = rows_->events(since.next(), seq.next(), max_resumed_log_bytes);
  if (!events || events->size() != seq.value - since.value) return std::nullopt;

  Audience alone;
  alone.add(id, interest);
  for (const auto& [at, bytes] : *events) {
    const Result<game::Step> step = unpack<game::Step>(bytes);
    // What happened before the user joined is not theirs to see.
    if (!step || (interest.as_member && game::admits(step->patch, interest.user))) {
      return std::nullopt;
    }
    alone.publish(*step, at, frames);
    if (frames.size() > max_resumed_frames) return std::nullopt;
  }
  return frames;
}

}  // namespace tenure::actors
