#include "actors/kinds/failures/index.hpp"

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {
namespace {

class FailureIndexKind final : public Kind {
 public:
  explicit FailureIndexKind(OwnRows& rows) : rows_(&rows) {}

  Traits traits() const override { return {}; }
  Status restore(std::string_view /*part*/, std::string_view /*bytes*/) override { return {}; }

  Result<Value> handle(const Call& call, Effects& /*effects*/) override {
    constexpr std::size_t page_worlds = 100;
    if (call.op != calls::failing_worlds) return unknown_op(call.op);
    Array worlds;
    rows_->scan(Table::extra, call.input["from"].as<std::string>(), [&](auto world, auto /*row*/) {
      worlds.emplace_back(world);
      return worlds.size() < page_worlds;
    });
    return Map{{"worlds", std::move(worlds)}};
  }

  Status receive(const Letter& letter, Effects& effects) override {
    if (letter.op != letters::has_failures) return unknown_op(letter.op);
    const bool any = letter.input["any"] == Value(true);
    effects.rows.set(Table::extra, letter.peer.partition,
                     any ? std::optional(std::string()) : std::nullopt);
    return {};
  }

 private:
  OwnRows* rows_;
};

}  // namespace

std::unique_ptr<Kind> make_failure_index(OwnRows& rows) {
  return std::make_unique<FailureIndexKind>(rows);
}

}  // namespace tenure::actors
