#include "actors/kinds/sessions/index.hpp"

#include "actors/kinds/sessions/addresses.hpp"
#include "game/game.hpp"
#include "game/services/sessions/session_index.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

class SessionIndexKind final : public Kind {
 public:
  explicit SessionIndexKind(UserId user) : user_(std::move(user)) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    auto stored = unpack<std::vector<game::IndexedSession>>(bytes);
    if (!stored) return stored.error();
    index_ = game::SessionIndex(*std::move(stored));
    return {};
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == calls::forget_sessions) {
      for (const Value& id : call.input["sessions"].as<Array>()) {
        post(index_.end(id.as<std::string>()), effects);
      }
      save(effects);
      return Map{};
    }
    if (call.op != "sessions.list" && call.op != "admin.sessions") return unknown_op(call.op);
    Fields fields(call.input);
    const std::optional<std::string> game = fields.optional_id("game", game::max_name_bytes);
    for (const char* flag : {"reconcile", "remove_stale"}) fields.optional_flag(flag);
    if (const Status read = fields.status(); !read) return read.error();
    return Map{{"sessions", index_.list(game)}};
  }

  Status receive(const Letter& letter, Effects& effects) override {
    const Value& input = letter.input;
    if (letter.op == letters::ended) {
      post(index_.end(input["session"].as<std::string>()), effects);
    } else if (letter.op == letters::claim) {
      const auto per_user = static_cast<std::size_t>(input["per_user"].as<std::int64_t>());
      post(index_.claim(session_in(letter), per_user, input["replace"].as<bool>()), effects);
    } else if (letter.op != letters::began) {
      return unknown_op(letter.op);
    } else {
      index_.begin(session_in(letter));
    }
    save(effects);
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

  UserId user_;
  game::SessionIndex index_;
};

}  // namespace

std::unique_ptr<Kind> make_session_index(const ActorId& actor) {
  return std::make_unique<SessionIndexKind>(actor.partition);
}

}  // namespace tenure::actors
