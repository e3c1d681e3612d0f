#include "actors/kinds/search/search.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/search/user_traces.hpp"

namespace tenure::actors {
namespace {

// One call ends at the actor that takes it past this.
constexpr std::size_t searched_at_once = std::size_t{32} << 20;

class SearchKind final : public Kind {
 public:
  SearchKind(const storage::Database& database, ShardId shard, OwnRows& rows)
      : database_(&database), shard_(shard), rows_(&rows) {}

  Traits traits() const override { return {}; }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == calls::mark) {
      effects.snapshot = true;
      return Map{};
    }
    if (call.op != calls::find_user) return unknown_op(call.op);
    if (!rows_->is_settled()) {
      return Error{Code::unavailable, "the store is behind its log; try again",
                   std::string(not_yet)};
    }
    return find_user(call);
  }

 private:
  Map find_user(const Call& call) const {
    const auto* after = call.input["after"].get_if<Binary>();
    UserTraces traces(call.user, call.input["game"]);
    Map page{{"actors", Array{}}};
    for (const storage::ActorKey& key : rows_->neighbours("")) {
      if (after != nullptr && key <= after->bytes) continue;
      const Trace trace = traces.in(ActorId::from_key(key), Rows(*database_, shard_, key));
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

  const storage::Database* database_;
  ShardId shard_;
  OwnRows* rows_;
};

}  // namespace

std::unique_ptr<Kind> make_search(const storage::Database& database, ShardId shard, OwnRows& rows) {
  return std::make_unique<SearchKind>(database, shard, rows);
}

}  // namespace tenure::actors
