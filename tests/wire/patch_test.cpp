#include "wire/patch.hpp"

#include "tests/support/printing.hpp"
#include "tests/support/random_value.hpp"

namespace tenure {
namespace {

PatchOp random_op(std::mt19937_64& random, const Value& root) {
  PatchOp op{static_cast<PatchOp::Kind>(random() % 3), {}, testing::random_value(random, 2)};
  for (const Value* at = &root; at != nullptr; at = find(root, op.path)) {
    if (const auto* array = at->get_if<Array>()) {
      op.path.emplace_back(random() % (array->size() + 2));
    } else if (at->kind() == Value::Kind::map) {
      op.path.emplace_back(random() % 2 == 0 ? "a" : "b");
    } else {
      break;
    }
    if (random() % 3 == 0) break;
  }
  return op;
}

// All or nothing.
Status apply_patch(Value& root, const Patch& patch) {
  Patch undo;
  undo.reserve(patch.size());
  for (const PatchOp& op : patch) {
    Result<PatchOp> inverse = apply_op(root, op);
    if (!inverse) {
      for (; !undo.empty(); undo.pop_back()) {
        invariant(apply_op(root, std::move(undo.back())).ok(), "an undo fits");
      }
      return inverse.error();
    }
    undo.push_back(std::move(*inverse));
  }
  return {};
}

}  // namespace

TEST_CASE("a patch adds and replaces and removes") {
  using enum PatchOp::Kind;
  Value root = json(R"({"list":[1,2],"old":true})");
  must(apply_patch(root, {{add, {"list", 1U}, 9}, {replace, {"list", 0U}, 7}, {remove, {"old"}}}));
  CHECK(root == json(R"({"list":[7,9,2]})"));
}

TEST_CASE("a patch that does not fit changes nothing and names the path") {
  using enum PatchOp::Kind;
  Value root = json(R"({"a":1})");
  const Error error = error_of(apply_patch(root, {{remove, {"a"}}, {replace, {"x/~", 3U}, 1}}));
  CHECK_THAT(error.message, Catch::Contains("/x~1~0/3"));
  CHECK(root == json(R"({"a":1})"));
}

TEST_CASE("the inverses of random operations restore the value") {
  std::mt19937_64 random(3);
  for (int round = 0; round < 300; ++round) {
    const Value start = Map{{"a", testing::random_value(random, 3)}, {"b", Array{1, 2}}};
    Value root = start;
    Patch done;
    Patch undo;
    for (int i = 0; i < 20; ++i) {
      const PatchOp op = random_op(random, root);
      if (const Result<PatchOp> inverse = apply_op(root, op)) {
        done.push_back(op);
        undo.insert(undo.begin(), *inverse);
      }
    }
    Value replayed = start;
    must(apply_patch(replayed, done));
    REQUIRE(replayed == root);
    must(apply_patch(root, undo));
    REQUIRE(root == start);
  }
}

}  // namespace tenure
