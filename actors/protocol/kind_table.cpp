#include "actors/protocol/kind_table.hpp"

#include <algorithm>

#include "actors/protocol/stream_position.hpp"

namespace tenure::actors {

KindTable::KindTable(std::vector<const KindSpec*> kinds, std::vector<Operation> others)
    : kinds_(std::move(kinds)) {
  for (const KindSpec* spec : kinds_) {
    invariant(kind(spec->letter) == spec,
              std::string("only one kind has the letter ") + static_cast<char>(spec->letter));
    for (const Operation& row : spec->operations) {
      if (row.access != Access::engine) operations_.emplace_back(row).kind = spec;
    }
  }
  // It goes to whichever kind its request names, and the durable base serves it there.
  operations_.emplace_back(open_stream_op, Mode::write, Access::user_or_admin, FlowStart{});
  std::ranges::move(others, std::back_inserter(operations_));
  for (const Operation& row : operations_) {
    invariant(by_name_.emplace(row.name, &row).second,
              "only one operation is named " + std::string(row.name));
    invariant(
        row.name.starts_with("admin.") == (row.access == Access::admin),
        "the name of " + std::string(row.name) + " starts with admin. just if it is for admins");
  }
}

const KindSpec* KindTable::kind(ActorKind letter) const {
  const auto found = std::ranges::find(kinds_, letter, &KindSpec::letter);
  return found != kinds_.end() ? *found : nullptr;
}

const Operation* KindTable::operation(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

std::string KindTable::describe(std::string_view key) const {
  if (key.empty()) return "a shard's index";
  if (key.find('\0', 1) == std::string_view::npos) return "the actor " + quote(key);
  const ActorId actor = ActorId::from_key(key);
  if (const KindSpec* spec = kind(actor.kind)) return spec->describe(actor);
  return "an actor of kind " + quote(key.substr(0, 1)) + " of " + quote(actor.partition);
}

bool KindTable::lives_with_world(const ActorId& actor) const {
  const KindSpec* spec = kind(actor.kind);
  return spec != nullptr && spec->with_world &&
         (spec->with_world->belongs == nullptr || spec->with_world->belongs(actor));
}

}  // namespace tenure::actors
