#include "wire/patch.hpp"

#include <utility>

#include "wire/text.hpp"

namespace tenure {
namespace {

using OpKind = PatchOp::Kind;

struct Change {
  OpKind& kind;
  Value& value;
};

// Each of these performs `op` and turns it into its own inverse, or returns false.

bool swap_in(Value& target, Change op) {
  std::swap(target, op.value);
  op.kind = OpKind::replace;
  return true;
}

bool change_map(Map& map, const std::string& key, Change op) {
  const auto found = map.find(key);
  if (found == map.end()) {
    if (op.kind != OpKind::add) return false;
    map.emplace(key, std::exchange(op.value, {}));
    op.kind = OpKind::remove;
    return true;
  }
  if (op.kind != OpKind::remove) return swap_in(found->second, op);
  op.value = std::move(found->second);
  op.kind = OpKind::add;
  map.erase(found);
  return true;
}

bool change_array(Array& array, std::size_t index, Change op) {
  if (index > array.size() || (index == array.size() && op.kind != OpKind::add)) return false;
  const auto at = array.begin() + static_cast<std::ptrdiff_t>(index);
  if (op.kind == OpKind::replace) return swap_in(*at, op);
  if (op.kind == OpKind::add) {
    array.insert(at, std::exchange(op.value, {}));
    op.kind = OpKind::remove;
  } else {
    op.value = std::move(*at);
    op.kind = OpKind::add;
    array.erase(at);
  }
  return true;
}

bool change(Value& root, std::span<const PathPart> path, Change op) {
  if (op.kind != OpKind::add && op.kind != OpKind::replace && op.kind != OpKind::remove) {
    return false;
  }
  if (path.empty()) return op.kind != OpKind::remove && swap_in(root, op);
  Value* parent = find(root, path.first(path.size() - 1));
  if (parent == nullptr) return false;
  if (const auto* key = std::get_if<std::string>(&path.back())) {
    auto* map = parent->get_if<Map>();
    return map != nullptr && change_map(*map, *key, op);
  }
  auto* array = parent->get_if<Array>();
  return array != nullptr && change_array(*array, std::get<std::size_t>(path.back()), op);
}

}  // namespace

const Value* find(const Value& root, std::span<const PathPart> path) {
  const Value* at = &root;
  for (const PathPart& part : path) {
    if (const auto* key = std::get_if<std::string>(&part)) {
      at = at->find(*key);
    } else {
      const auto* array = at->get_if<Array>();
      const std::size_t index = std::get<std::size_t>(part);
      at = array != nullptr && index < array->size() ? &(*array)[index] : nullptr;
    }
    if (at == nullptr) break;
  }
  return at;
}

Value* find(Value& root, std::span<const PathPart> path) {
  return const_cast<Value*>(find(std::as_const(root), path));
}

Status exchange_at(Value& root, std::span<const PathPart> path, OpKind& kind, Value& value) {
  if (change(root, path, {kind, value})) return {};
  return Error{Code::bad_request, "the patch does not fit at " + quote(to_pointer(path))};
}

Result<PatchOp> apply_op(Value& root, PatchOp op) {
  if (const Status done = exchange_at(root, op.path, op.kind, op.value); !done) return done.error();
  return op;
}

std::string to_pointer(std::span<const PathPart> path) {
  std::string pointer;
  for (const PathPart& part : path) {
    pointer += '/';
    if (const auto* index = std::get_if<std::size_t>(&part)) {
      pointer += std::to_string(*index);
      continue;
    }
    for (const char letter : std::get<std::string>(part)) {
      if (letter == '~' || letter == '/') {
        pointer += letter == '~' ? "~0" : "~1";
      } else {
        pointer += letter;
      }
    }
  }
  return pointer;
}

}  // namespace tenure
