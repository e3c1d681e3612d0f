#include "game/script/lua/definition/history.hpp"

namespace tenure::game::lua {

HistoryPolicy read_history(const TableReader& reader) {
  HistoryPolicy policy;
  reader.with_table("history", [&] {
    reader.check_keys("history", {"snapshot_every", "steps", "age"});
    if (reader.type_of("snapshot_every") != LUA_TSTRING) {
      policy.snapshot_every = reader.count("snapshot_every");
    } else if (reader.value("snapshot_every") == Value("always")) {
      policy.snapshot_always = true;
    } else {
      reader.reject("snapshot_every", R"(must be "always", or a number of steps)");
    }
    policy.steps = reader.count("steps");
    if (const std::optional<std::size_t> age = reader.count("age")) policy.age = Millis(*age);
  });
  return policy;
}

}  // namespace tenure::game::lua
