#include "game/world/model.hpp"

namespace tenure::game {

Result<Value> WorldModel::view(std::string_view user) const {
  if (const Status status = core_.check_member(user); !status) return status.error();
  Map view = tree()["public"].as<Map>();
  view.emplace("members", tree()["members"]);
  view.emplace("state", tree()["state"]);
  view.emplace("player", tree()["players"][user]);
  return Value(std::move(view));
}

Result<Value> WorldModel::meta() const {
  if (const Status status = core_.check_exists(); !status) return status.error();
  const Value& stored = tree()["meta"];
  Map meta{{"world", stored["id"]},
           {"member_count", tree()["members"].as<Array>().size()},
           {"updated_at", tree()["clock"]["time"]}};
  for (const char* key :
       {"game", "status", "visibility", "mode", "label", "tags", "slots", "created_at"}) {
    meta.emplace(key, stored[key]);
  }
  if (const Value* locked = stored.find("locked")) meta.emplace("locked", *locked);
  return Value(std::move(meta));
}

Result<Value> WorldModel::chunks(std::string_view user, const std::vector<std::string>& keys) {
  if (const Status status = core_.check_member(user); !status) return status.error();
  return core_.stored.chunks(keys);
}

Result<Value> WorldModel::chunks(const std::vector<std::string>& keys) {
  if (const Status status = core_.check_exists(); !status) return status.error();
  return core_.stored.chunks(keys);
}

}  // namespace tenure::game
