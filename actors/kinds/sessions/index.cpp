#include "actors/kinds/sessions/index.hpp"

#include "actors/kinds/declare.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "actors/kinds/sessions/flows.hpp"
#include "game/game.hpp"
#include "game/services/sessions/session_index.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

class SessionIndexKind final : public DeclaredKind {
 public:
  using DeclaredKind::DeclaredKind;

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    auto stored = unpack<std::vector<game::IndexedSession>>(bytes);
    if (!stored) return stored.error();
    index_ = game::SessionIndex(*std::move(stored));
    return {};
  }

  Result<Value> forget(const Call& call, Effects& effects) {
    for (const Value& id : call.input["sessions"].as<Array>())
      post(index_.end(id.as<std::string>()), effects);
    save(effects);
    return Map{};
  }

  Result<Value> list(const Call& call) const {
    Fields fields(call.input);
    const std::optional<std::string> game = fields.optional_id("game", game::max_name_bytes);
    for (const char* flag : {"reconcile", "remove_stale"}) fields.optional_flag(flag);
    if (const Status read = fields.status(); !read) return read.error();
    return Map{{"sessions", index_.list(game)}};
  }

  Status take(const LetterType& type, const Letter& letter, Effects& effects) override {
    Status taken = DeclaredKind::take(type, letter, effects);
    save(effects);
    return taken;
  }

  Status claim(const Letter& letter, Effects& effects) {
    const auto per_user = static_cast<std::size_t>(letter.input["per_user"].as<std::int64_t>());
    post(index_.claim(session_in(letter), per_user, letter.input["replace"].as<bool>()), effects);
    return {};
  }

  Status began(const Letter& letter) {
    index_.begin(session_in(letter));
    return {};
  }

  Status ended(const Letter& letter, Effects& effects) {
    post(index_.end(letter.input["session"].as<std::string>()), effects);
    return {};
  }

 private:
  static game::IndexedSession session_in(const Letter& letter) {
    const auto* joined_at = letter.input["joined_at"].get_if<std::int64_t>();
    return {letter.input["session"].as<std::string>(), letter.input["game"].as<std::string>(),
            letter.peer.partition, joined_at != nullptr ? *joined_at : 0};
  }

  static void post(const game::SessionIndex::Orders& orders, Effects& effects) {
    using OrderKind = game::SessionOrder::Kind;
    for (const game::SessionOrder& order : orders) {
      Map input{{"session", order.session}};
      if (order.kind == OrderKind::refuse) input.emplace("holder", order.holder);
      const std::string_view op =
          order.kind == OrderKind::evict ? letters::evict : letters::verdict;
      effects.letters.push_back({world_actor(order.world), std::string(op), std::move(input)});
    }
  }

  void save(Effects& effects) const {
    const std::vector<game::IndexedSession>& stored = index_.stored();
    effects.rows.set(Table::snapshot, "sessions",
                     stored.empty() ? std::nullopt : std::optional(pack(stored)));
  }

  game::SessionIndex index_;
};

ActorId address_sessions_of_user(Addressing& request) {
  return sessions_actor(request.id("user"));
}

std::string describe_sessions(const ActorId& actor) {
  return "the sessions of " + quote(actor.partition);
}

ActorId address_sessions(Addressing& request) {
  return sessions_actor(request.call.user);
}

}  // namespace

const KindSpec* sessions_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<SessionIndexKind>(
      kinds::sessions, describe_sessions, address_sessions,
      {
          {"sessions.list", read, user, &SessionIndexKind::list, {.flow = list_sessions_flow}},
          {"admin.sessions",
           read,
           admin,
           &SessionIndexKind::list,
           {.address = address_sessions_of_user, .flow = list_sessions_flow}},
          {calls::forget_sessions, write, engine, &SessionIndexKind::forget},
      },
      {
          {letters::claim, &SessionIndexKind::claim},
          {letters::began, &SessionIndexKind::began},
          {letters::ended, &SessionIndexKind::ended},
      });
  return &spec;
}

}  // namespace tenure::actors
