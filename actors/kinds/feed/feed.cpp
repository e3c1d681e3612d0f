#include "actors/kinds/feed/feed.hpp"

#include "actors/kinds/chat/transcript.hpp"
#include "game/services/chat/feed.hpp"

namespace tenure::actors {
namespace {

class FeedKind final : public TranscriptKind {
 public:
  FeedKind(BesideWorld world, const Activation& activation, OwnRows& rows)
      : TranscriptKind({.append_op = "feed.post",
                        .page_op = "feed.list",
                        .subscribe_op = "feed.subscribe",
                        .items = "entries",
                        .page_limit = game::feed_ring,
                        .retention = game::feed_ring,
                        .decode = decode<game::FeedEntry>,
                        .remove = remove<game::FeedEntry>},
                       world.roster, activation, rows),
        world_(std::move(world)) {}

 protected:
  Result<Value> append(const Call& call, Effects& effects) override {
    const Result<game::GamePtr> game = world_.game();
    if (!game) return game.error();
    const Value& entry = call.input["entry"];
    const Status allowed = game::check_post((*game)->social(), call.actor.name, entry);
    if (!allowed) return allowed.error();
    effects.event = pack(game::FeedEntry{effects.seq, call.user, entry, effects.now});
    return Map{{"seq", effects.seq.value}, {"at", effects.now}};
  }

 private:
  BesideWorld world_;
};

}  // namespace

std::unique_ptr<Kind> make_feed(BesideWorld world, const Activation& activation, OwnRows& rows) {
  return std::make_unique<FeedKind>(std::move(world), activation, rows);
}

}  // namespace tenure::actors
