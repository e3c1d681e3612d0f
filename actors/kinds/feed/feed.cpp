#include "actors/kinds/feed/feed.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/chat/transcript.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/beside_world.hpp"
#include "game/services/chat/feed.hpp"

namespace tenure::actors {
namespace {

class FeedKind final : public TranscriptKind {
 public:
  static Result<std::unique_ptr<Kind>> make(const KindContext& context) {
    return BesideWorld::make<FeedKind>(context);
  }

  FeedKind(const KindContext& context, BesideWorld world)
      : TranscriptKind(context,
                       {.items = "entries",
                        .page_limit = game::feed_ring,
                        .retention = game::feed_ring,
                        .decode = decode<game::FeedEntry>,
                        .remove = remove<game::FeedEntry>},
                       world.roster),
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

std::string describe_feed(const ActorId& actor) {
  return "the feed " + quote(actor.name) + " of " + quote(actor.partition);
}

ActorId address_feed(Addressing& request) {
  return {kinds::feed, request.id("world"), request.fields.id("action", game::max_action_bytes)};
}

}  // namespace

const KindSpec* feed_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec =
      declare_kind<FeedKind>(kinds::feed, describe_feed, address_feed,
                             {
                                 {"feed.post", write, user, &TranscriptKind::append_and_push},
                                 {"feed.list", read, user, &TranscriptKind::page},
                                 {"feed.subscribe", subscription, user, &TranscriptKind::subscribe},
                                 {calls::export_page, read, engine, &TranscriptKind::export_page},
                             },
                             {}, TranscriptKind::options("feeds"));
  return &spec;
}

}  // namespace tenure::actors
