#include "actors/kinds/world/history/replay.hpp"

#include <algorithm>

#include "actors/kinds/world/history/steps.hpp"
#include "game/chunk_key.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t most_replayed_bytes = std::size_t{16} << 20;
constexpr std::size_t chunk_page_bytes = std::size_t{2} << 20;
constexpr std::size_t longest_chunk_cursor = 64;

// The chunks that one replay follows: those that are named, or the first of all after a key.
struct ChunkChoice {
  std::set<std::string> keys;
  std::optional<std::string> after;

  // A page holds one key more than it shows, to tell whether there are more.
  static constexpr std::size_t page_keys = game::max_chunks_per_read + 1;

  // A page's last key only falls, so a chunk that it takes in has had no write that was passed by.
  bool follows(const std::string& key) {
    if (after && key > *after && keys.insert(key).second && keys.size() > page_keys) {
      keys.erase(std::prev(keys.end()));
    }
    return keys.contains(key);
  }
};

Result<ChunkChoice> choose_chunks(const Value& request, ArchiveReader& archive) {
  Fields fields(request);
  const Array* named = fields.optional_array("chunks");
  const std::optional<std::string> after =
      fields.optional_text("chunks_after", longest_chunk_cursor);
  if (named != nullptr && after) fields.reject("chunks_after", R"(does not go with "chunks")");
  if (named != nullptr && named->size() > game::max_chunks_per_read) {
    fields.reject("chunks", "names more than 64; ask in several requests", Code::too_large);
  }
  if (const Status read = fields.status(); !read) return read.error();
  if (named == nullptr) {
    const std::string start = after.value_or("");
    return ChunkChoice{archive.chunk_keys(start, ChunkChoice::page_keys), start};
  }
  ChunkChoice choice;
  for (const Value& item : *named) {
    const auto* key = item.get_if<std::string>();
    if (key == nullptr) return Error{Code::bad_request, R"("chunks" must hold only strings)"};
    if (const Status sound = game::check_chunk_key(*key); !sound) return sound.error();
    choice.keys.insert(*key);
  }
  return choice;
}

class Replay {
 public:
  Replay(OwnRows& rows, ArchiveReader& archive, const game::Limits& limits, Seq to,
         ChunkChoice chunks)
      : rows_(&rows),
        archive_(&archive),
        to_(to),
        keyframe_(archive.keyframe_for(to)),
        chunks_(std::move(chunks)),
        model_(limits, [this](std::string_view key) -> Result<std::optional<std::string>> {
          if (!keyframe_) return {};
          return archive_->read_chunk(*keyframe_, key);
        }) {}

  // Unless it is 0, the step `chunks_from` has dropped chunks that were not kept.
  Result<Value> run(Seq chunks_from) {
    Status status = restore();
    if (status) status = fold(chunks_from);
    if (!status) return status.error();
    if (!model_.exists()) return Error{Code::corrupt, "the world's snapshot is missing"};
    Map world;
    for (const auto& [name, part] : model_.tree().as<Map>()) {
      if (name != "chunks") world.emplace(name, part);
    }
    world.emplace("world", model_.tree()["meta"]["id"]);
    world.emplace("game", model_.game_id());
    world.emplace("seq", to_.value);
    world.emplace("step", std::move(step_));
    if (const Status added = add_chunks(world); !added) return added.error();
    return world;
  }

 private:
  Status restore() {
    if (!keyframe_) return {};
    std::size_t total = 0;
    return archive_->read_parts(*keyframe_, [&](auto name, auto bytes) -> Status {
      total += bytes.size();
      if (total <= most_replayed_bytes) return model_.restore(name, bytes);
      return Error{Code::too_large, "the world weighs more than 16 MiB without its chunks"};
    });
  }

  Status fold(Seq chunks_from) {
    const Seq first = keyframe_ ? keyframe_->next() : Seq{};
    Status folded;
    const auto apply = [&](Seq seq, game::Step step, std::size_t /*bytes*/) {
      if (seq == to_) step_ = show_whole_step(seq, step);
      if (seq < first) return true;
      const bool is_lost = chunks_from != Seq{} && seq <= chunks_from;
      std::erase_if(step.patch, [&](const PatchOp& op) {
        const std::string part = game::part_of(op.path);
        const std::optional<std::string_view> key = game::chunk_key_of(part);
        return key && (is_lost || !chunks_.follows(std::string(*key)));
      });
      folded = model_.fold(step);
      return folded.ok();
    };
    const Status read = visit_steps(*rows_, std::min(first, to_), to_.next(), apply);
    return read ? folded : read;
  }

  Status add_chunks(Map& world) {
    Map found;
    std::size_t bytes = 0;
    std::size_t shown = 0;
    std::string last;
    for (const std::string& key : chunks_.keys) {
      if (bytes > chunk_page_bytes || shown++ == game::max_chunks_per_read) {
        if (!chunks_.after) {
          return Error{Code::too_large, "these chunks weigh more than 2 MiB; name fewer"};
        }
        world.emplace("next_chunk", last);
        break;
      }
      Result<Value> one = model_.chunks({key});
      if (!one) return one.error();
      bytes += game::weight_of(*one);
      found.merge(one->as<Map>());
      last = key;
    }
    world.emplace("chunks", std::move(found));
    return {};
  }

  OwnRows* rows_;
  ArchiveReader* archive_;
  Seq to_;
  std::optional<Seq> keyframe_;
  ChunkChoice chunks_;
  game::WorldModel model_;
  Map step_;
};

}  // namespace

Result<Value> replay_world(OwnRows& rows, const game::Limits& limits, Seq to,
                           const Value& request) {
  ArchiveReader archive(rows);
  const Seq first = archive.first_replayable();
  const Seq end = rows.extent().next;
  if (to < first || to >= end) {
    return Error{Code::not_retained, "step " + std::to_string(to.value) +
                                         " is not in the world's history; give one from " +
                                         std::to_string(first.value) + " to " +
                                         std::to_string(end.value - 1)};
  }
  Result<ChunkChoice> chunks = choose_chunks(request, archive);
  if (!chunks) return chunks.error();
  const Result<Seq> chunks_from = archive.first_with_chunks();
  if (!chunks_from) return chunks_from.error();
  if (to < *chunks_from && (chunks->after || !chunks->keys.empty())) {
    return Error{Code::not_retained, "the chunks that step " + std::to_string(chunks_from->value) +
                                         R"( dropped were too large to keep; give "chunks": [])"};
  }
  return Replay(rows, archive, limits, to, *std::move(chunks)).run(*chunks_from);
}

}  // namespace tenure::actors
