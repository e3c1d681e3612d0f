#include "game/state/diff.hpp"

#include <array>

#include "tests/support/json_patch.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/random_value.hpp"

namespace tenure::game {
namespace {

Array diff_as_ops(const Value& before, const Value& after) {
  Path path;
  Patch patch;
  diff_values(before, after, path, patch);
  constexpr std::array names{"add", "replace", "remove"};
  Array ops;
  for (const PatchOp& op : patch) {
    Map shown{{"op", names.at(static_cast<std::size_t>(op.kind))}, {"path", to_pointer(op.path)}};
    if (op.kind != PatchOp::Kind::remove) shown.emplace("value", op.value);
    ops.emplace_back(std::move(shown));
  }
  return ops;
}

}  // namespace

TEST_CASE("the difference of any two values turns one into the other") {
  std::mt19937_64 random(11);
  const auto some = [&] {
    Array items;
    for (auto count = random() % 6; count > 0; --count) {
      items.push_back(random() % 3 == 0 ? testing::random_value(random, 2) : Value(random() % 3));
    }
    return Value(Map{{"any", testing::random_value(random, 3)}, {"list", items}});
  };
  for (int round = 0; round < 500; ++round) {
    Value before = some();
    const Value after = some();
    testing::apply_json_patch(before, diff_as_ops(before, after));
    REQUIRE(before == after);
    REQUIRE(diff_as_ops(after, after).empty());
  }
}

TEST_CASE("one item put into or taken from a list is one operation") {
  CHECK(Value(diff_as_ops(json("[1, 2, 3, 4]"), json("[1, 3, 4]"))) ==
        json(R"([{"op": "remove", "path": "/1"}])"));
  CHECK(Value(diff_as_ops(json("[1, 2]"), json("[0, 1, 2]"))) ==
        json(R"([{"op": "add", "path": "/0", "value": 0}])"));
}

}  // namespace tenure::game
