// admin.export and admin.delete.
#include "actors/admin/job.hpp"
#include "actors/kinds/addresses.hpp"
#include "game/state/tree.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// No further actor is asked once a page weighs this much.
constexpr std::size_t export_page_bytes = std::size_t{1} << 20;

// Packed and in base64, it is the client's `cursor`.
struct ExportCursor {
  Seq seq;
  // The last chunk that was given. Empty once all have been.
  std::string chunk;
  // Then: the actor to go on with, and where.
  storage::ActorKey actor;
  Value after;

  static auto fields(auto& self) { return std::tie(self.seq, self.chunk, self.actor, self.after); }
};

class WorldExport final : public Job {
 public:
  using Job::Job;

 private:
  void begin() override {
    const Value& given = client().input["cursor"];
    Map input;
    if (!given.is_null()) {
      const auto* text = given.get_if<std::string>();
      const Result<ExportCursor> read =
          unpack<ExportCursor>(from_base64(text != nullptr ? *text : "").value_or(""));
      if (!read) return fail({Code::bad_request, R"("cursor" must be the "next" of an export)"});
      cursor_ = *read;
      input.emplace("to", cursor_.seq.value);
      cursor_.chunk.empty() ? input.emplace("chunks", Array{})
                            : input.emplace("chunks_after", cursor_.chunk);
    }
    ask({client().actor, "admin.export", std::move(input), false,
         [this, is_first = given.is_null()](Value world) {
           take_world(std::move(world), is_first);
         }});
  }

  void take_world(Value world, bool is_first) {
    const auto* chunk = world["next_chunk"].get_if<std::string>();
    cursor_.seq = Seq{static_cast<std::uint64_t>(world["seq"].as<std::int64_t>())};
    cursor_.chunk = chunk != nullptr ? *chunk : "";
    for (const Value& key : world["beside"].as<Array>()) {
      if (key.as<Binary>().bytes >= cursor_.actor) beside_.push_back(key.as<Binary>().bytes);
    }
    page_ = is_first ? std::move(world.as<Map>())
                     : Map{{"seq", world["seq"]}, {"chunks", world["chunks"]}};
    page_.erase("beside");
    page_.erase("next_chunk");
    bytes_ = is_first ? 0 : game::weight_of(page_["chunks"]);
    for (const char* name : {"channels", "feeds", "boards"}) page_.emplace(name, Map{});
    page_.emplace("presence", Array{});
    if (cursor_.chunk.empty()) ask_beside();
  }

  void ask_beside() {
    if (beside_.empty()) return;
    if (std::exchange(cursor_.actor, beside_.front()) != beside_.front()) cursor_.after = {};
    if (bytes_ >= export_page_bytes) return;
    ask({ActorId::from_key(cursor_.actor),
         calls::export_page,
         {{"after", cursor_.after}},
         false,
         [this](const Value& page) {
           take_items(ActorId::from_key(cursor_.actor), page["items"]);
           cursor_.after = page["next"];
           if (cursor_.after.is_null()) beside_.pop_front();
           ask_beside();
         }});
  }

  void take_items(const ActorId& actor, const Value& items) {
    bytes_ += game::weight_of(items);
    if (items == Value(Array{}) || items == Value(Map{})) return;
    if (actor.kind == ActorKind::presence) {
      page_["presence"] = items;
    } else if (actor.kind == ActorKind::leaderboard) {
      Value& board =
          page_["boards"].as<Map>().try_emplace(BoardName(actor).stat, Map{}).first->second;
      board.as<Map>().insert(items.as<Map>().begin(), items.as<Map>().end());
    } else {
      Map& lists = page_[actor.kind == ActorKind::chat ? "channels" : "feeds"].as<Map>();
      auto& list = lists.try_emplace(actor.name, Array{}).first->second.as<Array>();
      list.insert(list.end(), items.as<Array>().begin(), items.as<Array>().end());
    }
  }

  Value result() override {
    if (!cursor_.chunk.empty() || !beside_.empty()) page_.emplace("next", to_base64(pack(cursor_)));
    return std::move(page_);
  }

  ExportCursor cursor_;
  std::deque<storage::ActorKey> beside_;
  Map page_;
  std::size_t bytes_ = 0;
};

// The world finishes its deletion by itself. This only waits for it.
class WorldDeletion final : public Job {
 public:
  using Job::Job;

 private:
  void begin() override {
    ask({client().actor, "admin.delete", {}, true});
    ask({.actor = client().actor, .op = calls::await_deletion, .excused = Code::world_not_found});
  }

  Value result() override { return Map{{"world", client().actor.partition}}; }
};

}  // namespace

std::shared_ptr<Job> make_world_job(const JobSetting& setting, Call call, Requester::Done done) {
  if (call.writes)
    return std::make_shared<WorldDeletion>(setting, std::move(call), std::move(done));
  return std::make_shared<WorldExport>(setting, std::move(call), std::move(done));
}

}  // namespace tenure::actors
