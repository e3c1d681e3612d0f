#include "game/views/view_diff.hpp"

#include <algorithm>

#include "game/state/diff.hpp"
#include "wire/msgpack.hpp"

namespace tenure::game {
namespace {

// Null is absent.
void encode_change(std::initializer_list<std::string_view> keys, const Value* before,
                   const Value* after, EncodedOps& ops) {
  Path path;
  path.reserve(keys.size() + 2);
  for (const std::string_view key : keys) path.emplace_back(std::string(key));
  Patch patch;
  if (before != nullptr && after != nullptr) {
    diff_values(*before, *after, path, patch);
  } else if (after != nullptr) {
    patch.push_back({PatchOp::Kind::add, std::move(path), *after});
  } else if (before != nullptr) {
    patch.push_back({PatchOp::Kind::remove, std::move(path)});
  }
  Packer out(ops.bytes);
  for (const PatchOp& op : patch) {
    const bool removes = op.kind == PatchOp::Kind::remove;
    out.map(removes ? 2 : 3);
    out.text("op");
    out.text(removes ? "remove" : (op.kind == PatchOp::Kind::add ? "add" : "replace"));
    out.text("path");
    out.text(to_pointer(op.path));
    if (removes) continue;
    out.text("value");
    out.value(op.value);
  }
  ops.count += patch.size();
}

// Visits each key of either, in order, with its two values. Anything but a map has no keys.
void for_each_key(const Value& before, const Value& after, const auto& visit) {
  static const Map none;
  const Map& olds = before.kind() == Value::Kind::map ? before.as<Map>() : none;
  const Map& news = after.kind() == Value::Kind::map ? after.as<Map>() : none;
  auto old = olds.begin();
  auto now = news.begin();
  while (old != olds.end() || now != news.end()) {
    const int order =
        old == olds.end() ? 1 : (now == news.end() ? -1 : old->first.compare(now->first));
    visit(order <= 0 ? old->first : now->first, order <= 0 ? &old->second : nullptr,
          order >= 0 ? &now->second : nullptr);
    if (order <= 0) ++old;
    if (order >= 0) ++now;
  }
}

const Value* unless_hidden(const Value* entry, const View& seen) {
  return std::ranges::binary_search(seen.hidden, entry) ? nullptr : entry;
}

}  // namespace

const EncodedOps& ViewDiff::shared(std::initializer_list<std::string_view> keys, Change change) {
  const auto [known, is_new] = known_.try_emplace(change);
  if (is_new) encode_change(keys, change.first, change.second, known->second);
  return known->second;
}

const EncodedOps& ViewDiff::common(const View& before, const View& after) {
  return shared({}, {before.common.get(), after.common.get()});
}

void ViewDiff::add_own(const View& before, const View& after, EncodedOps& ops) {
  encode_change({}, &before.own, &after.own, ops);
  if (after.state) add_state(before, after, ops);
}

void ViewDiff::add_state(const View& before, const View& after, EncodedOps& ops) {
  const InterestRules& rules = *after.interest;
  if (before.state->kind() != Value::Kind::map || after.state->kind() != Value::Kind::map) {
    const Value was = without_hidden(rules, *before.state, before.hidden);
    const Value is = without_hidden(rules, *after.state, after.hidden);
    return encode_change({"state"}, &was, &is, ops);
  }
  const auto add_key = [&](std::string_view key, const Value* old, const Value* now) {
    if (!is_filtered(rules, key) || now == nullptr)
      return ops.append(shared({"state", key}, {old, now}));
    if (old == nullptr) {
      const Value seen = without_hidden(rules, key, *now, after.hidden);
      return encode_change({"state", key}, nullptr, &seen, ops);
    }
    for_each_key(*old, *now, [&](std::string_view id, const Value* was, const Value* is) {
      const Change change{unless_hidden(was, before), unless_hidden(is, after)};
      if (change != Change{}) ops.append(shared({"state", key, id}, change));
    });
  };
  for_each_key(*before.state, *after.state, add_key);
}

}  // namespace tenure::game
