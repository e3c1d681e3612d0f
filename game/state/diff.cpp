#include "game/state/diff.hpp"

#include <algorithm>

namespace tenure::game {
namespace {

void diff_maps(const Map& before, const Map& after, Path& path, Patch& patch) {
  auto old = before.begin();
  auto now = after.begin();
  path.emplace_back();
  while (old != before.end() || now != after.end()) {
    if (now == after.end() || (old != before.end() && old->first < now->first)) {
      path.back() = (old++)->first;
      patch.push_back({PatchOp::Kind::remove, path, {}});
    } else if (old == before.end() || now->first < old->first) {
      path.back() = now->first;
      patch.push_back({PatchOp::Kind::add, path, (now++)->second});
    } else {
      path.back() = now->first;
      diff_values((old++)->second, (now++)->second, path, patch);
    }
  }
  path.pop_back();
}

// With the common end left out, one card drawn or played anywhere is one operation.
void diff_arrays(const Array& before, const Array& after, Path& path, Patch& patch) {
  std::size_t old_end = before.size();
  std::size_t new_end = after.size();
  while (old_end > 0 && new_end > 0 && before[old_end - 1] == after[new_end - 1]) {
    --old_end;
    --new_end;
  }
  const std::size_t shared = std::min(old_end, new_end);
  path.emplace_back();
  for (std::size_t index = 0; index < new_end; ++index) {
    path.back() = index;
    index < shared ? diff_values(before[index], after[index], path, patch)
                   : patch.push_back({PatchOp::Kind::add, path, after[index]});
  }
  for (; old_end > shared; --old_end) {
    path.back() = old_end - 1;
    patch.push_back({PatchOp::Kind::remove, path, {}});
  }
  path.pop_back();
}

}  // namespace

void diff_values(const Value& before, const Value& after, Path& path, Patch& patch) {
  if (before.kind() == after.kind() && after.kind() == Value::Kind::map) {
    diff_maps(before.as<Map>(), after.as<Map>(), path, patch);
  } else if (before.kind() == after.kind() && after.kind() == Value::Kind::array) {
    diff_arrays(before.as<Array>(), after.as<Array>(), path, patch);
  } else if (before != after) {
    patch.push_back({PatchOp::Kind::replace, path, after});
  }
}

}  // namespace tenure::game
