#include "actors/kinds/search/search.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/search/user_jobs.hpp"
#include "actors/kinds/user_traces.hpp"
#include "wire/awaiting.hpp"

namespace tenure::actors {
namespace {

// One call ends at the actor that takes it past this.
constexpr std::size_t searched_at_once = std::size_t{32} << 20;

class SearchKind final : public DeclaredKind {
 public:
  explicit SearchKind(const KindContext& context)
      : DeclaredKind(context),
        node_(&context.node),
        shard_(context.activation.shard),
        rows_(&context.rows) {}

  Result<Value> mark(const Call& /*call*/, Effects& effects) {
    effects.snapshot = true;
    return Map{};
  }

  Result<Value> find_user(const Call& call) const {
    if (!rows_->is_settled())
      return not_yet(Awaiting::other_work, "the store is behind its log; try again");
    const auto* after = call.input["after"].get_if<Binary>();
    UserTraces traces(call.user, call.input["game"]);
    Map page{{"actors", Array{}}};
    for (const storage::ActorKey& key : rows_->neighbours("")) {
      if (after != nullptr && key <= after->bytes) continue;
      const ActorId actor = ActorId::from_key(key);
      const Trace trace =
          traces.in(node_->kinds.kind(actor.kind), actor, Rows(*node_->database, shard_, key));
      if (trace != Trace::none) {
        page["actors"].as<Array>().emplace_back(
            Map{{"key", Binary{key}}, {"visited", trace == Trace::visit}});
      }
      if (traces.bytes() < searched_at_once) continue;
      page.emplace("next", Binary{key});
      break;
    }
    return page;
  }

 private:
  const NodeParts* node_;
  ShardId shard_;
  OwnRows* rows_;
};

std::string describe_search(const ActorId& actor) {
  return "the search actor " + quote(actor.partition);
}

ActorId address_search(Addressing& request) {
  // Its flows take the user from there.
  request.fields.optional_id("game", request.id_bytes);
  return {kinds::search, request.id("user")};
}

}  // namespace

const KindSpec* search_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec =
      declare_kind<SearchKind>(kinds::search, describe_search, address_search,
                               {
                                   {"admin.export_user", read, admin, export_user_flow},
                                   {"admin.delete_user", write, admin, delete_user_flow},
                                   {calls::mark, write, engine, &SearchKind::mark},
                                   {calls::find_user, read, engine, &SearchKind::find_user},
                               },
                               {});
  return &spec;
}

}  // namespace tenure::actors
