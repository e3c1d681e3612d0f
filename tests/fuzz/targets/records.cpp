// What an actor reads from its store, as if it had passed its checksum: a kind either refuses the
// rows as damaged, or can serve with them.
#include "actors/kinds/addresses.hpp"
#include "tests/fuzz/targets/memory_node.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "wire/record.hpp"

namespace tenure::fuzz {
namespace {

struct StoredPart {
  std::string name;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.name, self.bytes); }
};

struct StoredActor {
  actors::ActorId id;
  std::vector<StoredPart> parts;
  std::vector<std::string> events;

  static auto fields(auto& self) { return std::tie(self.id, self.parts, self.events); }
};

bool load_and_use(std::string_view input) try {
  std::ignore = unpack<storage::Commit>(input);
  const Result<StoredActor> stored = unpack<StoredActor>(input);
  if (!stored) return false;
  MemoryNode node(fuzz_config());
  actors::RowWrites tables;
  for (const StoredPart& part : stored->parts) {
    tables.set(actors::Table::snapshot, part.name, part.bytes);
  }
  actors::Kind* kind = node.actor(stored->id, tables).kind.get();
  if (kind == nullptr) return false;
  for (const StoredPart& part : stored->parts) {
    if (kind->traits().left_in_store == "") break;
    if (!kind->restore(part.name, part.bytes)) return false;
  }
  for (const std::string& event : stored->events) {
    if (!kind->fold(event)) return false;
  }
  const Map request{{"game", "bank"}, {"command", "engine.pass"}, {"stat", "s"}};
  for (const char* op : {"world.meta", "world.get", "world.command", "world.leave", "world.list",
                         "leaderboard.top", "profile.get"}) {
    const bool suits = stored->id.kind == actors::kinds::world ||
                       !std::string_view(op).starts_with("world.") ||
                       std::string_view(op) == "world.list";
    if (suits)
      std::ignore = node.call({.actor = stored->id, .op = op, .user = "ada", .input = request});
  }
  actors::RowWrites rows;
  kind->snapshot(rows);
  return true;
} catch (const storage::Damage&) {
  return false;
} catch (const std::bad_optional_access&) {
  // This and the next are how a kind that reads its rows as needed refuses an index that is wrong.
  return false;
} catch (const std::out_of_range&) {
  return false;
}

// Each actor of the example sessions as its log, and as its snapshot.
std::vector<std::string> record_seeds() {
  std::vector<std::string> seeds;
  for (const std::string& session : example_sessions()) {
    MemoryNode node(fuzz_config());
    play_session(node, session);
    for (const auto& [key, actor] : node.all()) {
      if (!actor.kind) continue;
      const actors::ActorId id = actors::ActorId::from_key(key);
      if (!actor.events.empty()) seeds.push_back(pack(StoredActor{id, {}, actor.events}));
      actors::RowWrites rows = actor.rows;
      actor.kind->snapshot(rows);
      std::map<std::string, std::string> parts;
      for (const storage::Write& write : rows.writes()) {
        if (!write.row.starts_with(static_cast<char>(actors::Table::snapshot))) continue;
        parts.erase(write.row.substr(1));
        if (write.kind == storage::Write::Kind::put)
          parts[write.row.substr(1)] = *actors::unseal(write.row, write.value);
      }
      StoredActor snapshot{id};
      for (const auto& [name, bytes] : parts) snapshot.parts.push_back({name, bytes});
      if (!parts.empty()) seeds.push_back(pack(snapshot));
    }
  }
  return seeds;
}

}  // namespace

Target record_target() {
  return {"record", load_and_use, record_seeds};
}

}  // namespace tenure::fuzz
