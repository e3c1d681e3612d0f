#include "storage/lease/managed/roster.hpp"

#include "storage/lease/etcd/keyspace.hpp"

namespace tenure::lease {

std::vector<Listed> members_in(const Value& answer) {
  const auto text = [](const Value& field) {
    return field.kind() == Value::Kind::text ? field.as<std::string>() : "";
  };
  std::vector<Listed> members;
  for (const Value& member : items_in(answer)) {
    members.push_back({number_in(member["id"]), text(member["name"]),
                       text(member["peerURLs"][std::size_t{0}]),
                       !items_in(member["clientURLs"]).empty()});
  }
  return members;
}

}  // namespace tenure::lease
