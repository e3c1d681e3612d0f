#include "actors/kinds/failures/index.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/failures/listing.hpp"

namespace tenure::actors {
namespace {

class FailureIndexKind final : public DeclaredKind {
 public:
  explicit FailureIndexKind(const KindContext& context)
      : DeclaredKind(context), rows_(&context.rows) {}

  Status restore(std::string_view /*part*/, std::string_view /*bytes*/) override { return {}; }

  Result<Value> list_worlds(const Call& call) {
    constexpr std::size_t page_worlds = 100;

    Array worlds;
    rows_->scan(Table::extra, call.input["from"].as<std::string>(), [&](auto world, auto /*row*/) {
      worlds.emplace_back(world);
      return worlds.size() < page_worlds;
    });
    return Map{{"worlds", std::move(worlds)}};
  }

  Status note(const Letter& letter, Effects& effects) {
    const bool any = letter.input["any"] == Value(true);
    effects.rows.set(Table::extra, letter.peer.partition,
                     any ? std::optional(std::string()) : std::nullopt);
    return {};
  }

 private:
  OwnRows* rows_;
};

std::string describe_failures(const ActorId& /*actor*/) {
  return "the index of failures";
}

ActorId address_failures(Addressing& request) {
  request.fields.optional_id("world", request.id_bytes);
  return failures_actor();
}

}  // namespace

const KindSpec* failures_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<FailureIndexKind>(
      kinds::failures, describe_failures, address_failures,
      {
          {"admin.failures", read, admin, list_failures_flow},
          {calls::failing_worlds, read, engine, &FailureIndexKind::list_worlds},
      },
      {
          {letters::has_failures, &FailureIndexKind::note},
      });
  return &spec;
}

}  // namespace tenure::actors
