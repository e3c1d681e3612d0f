#include "storage/lease/etcd/keyspace.hpp"

#include <charconv>

#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

std::optional<std::uint64_t> natural_in(const Value& field) {
  if (const auto* big = field.get_if<std::uint64_t>()) return *big;
  const auto* small = field.get_if<std::int64_t>();
  if (small == nullptr || *small < 0) return std::nullopt;
  return *small;
}

std::string bytes_in(const Value& field) {
  const auto* text = field.get_if<std::string>();
  return text != nullptr ? from_base64(*text).value_or("") : "";
}

}  // namespace

std::uint64_t number_in(const Value& field) {
  const auto* text = field.get_if<std::string>();
  if (text == nullptr) return natural_in(field).value_or(0);
  std::uint64_t number = 0;
  std::from_chars(text->data(), text->data() + text->size(), number);
  return number;
}

replication::Revision revision_of(const Value& response) {
  return {number_in(response["header"]["revision"])};
}

const Value& range_in(const Value& transaction) {
  return transaction["responses"][std::size_t{0}]["response_range"];
}

std::optional<ShardId> Keyspace::shard_named(std::string_view name) {
  if (!name.starts_with(shards)) return std::nullopt;
  ShardId id;
  std::from_chars(name.begin() + shards.size(), name.end(), id.value);
  if (shard(id) != name) return std::nullopt;
  return id;
}

Map Keyspace::key(std::string_view name) const {
  return {{"key", to_base64(path(name))}};
}

Map Keyspace::everything() const {
  std::string end = prefix_;
  ++end.back();
  return {{"key", to_base64(prefix_)}, {"range_end", to_base64(end)}};
}

Map Keyspace::put(std::string_view name, std::string_view value) const {
  return {{"key", to_base64(path(name))}, {"value", to_base64(value)}};
}

Map Keyspace::has_revision(std::string_view name, replication::Revision revision) const {
  return {{"key", to_base64(path(name))},
          {"target", "MOD"},
          {"mod_revision", std::to_string(revision.value)}};
}

Map Keyspace::has_value(std::string_view name, std::string_view value) const {
  Map condition = put(name, value);
  condition["target"] = "VALUE";
  return condition;
}

// etcd logs any transaction that could write. With no condition this one's `failure` never runs.
Map Keyspace::read_through_log(Map range) const {
  return {{"success", Array{Map{{"request_range", std::move(range)}}}},
          {"failure", Array{Map{{"request_delete_range", key("unused")}}}}};
}

KeyValue Keyspace::read(const Value& pair) const {
  std::string name = bytes_in(pair["key"]);
  name.erase(0, prefix_.size());
  return {std::move(name), bytes_in(pair["value"]), {number_in(pair["mod_revision"])}};
}

std::vector<KeyValue> Keyspace::read_range(const Value& response) const {
  std::vector<KeyValue> pairs;
  for (const Value& pair : items_in(response["kvs"])) pairs.push_back(read(pair));
  return pairs;
}

std::string encode(const Identity& identity) {
  return to_json(
      Map{{"format", identity.format}, {"id", identity.id}, {"shards", identity.shards}});
}

std::string encode(const replication::Record& record) {
  Array in_sync;
  for (const replication::Member& member : record.in_sync) {
    in_sync.emplace_back(Map{{"node", member.node}, {"store", member.store.value}});
  }
  return to_json(Map{{"epoch", record.epoch.value},
                     {"owner", record.owner},
                     {"in_sync", std::move(in_sync)},
                     {"wanted", Array(record.wanted.begin(), record.wanted.end())},
                     {"planned", record.planned.value}});
}

std::optional<Identity> decode_identity(std::string_view text) {
  const Result<Value> json = from_json(text);
  if (!json) return std::nullopt;
  const auto* format = (*json)["format"].get_if<std::int64_t>();
  if (format == nullptr || *format < 1) return std::nullopt;
  if (*format > Identity::newest_format) return Identity{*format};
  const auto* id = (*json)["id"].get_if<std::string>();
  const std::optional<std::uint64_t> shards = natural_in((*json)["shards"]);
  if (id == nullptr || id->empty() || !shards) return std::nullopt;
  return Identity{*format, *id, *shards};
}

std::optional<replication::Record> decode_record(std::string_view text) {
  const Result<Value> json = from_json(text);
  if (!json) return std::nullopt;
  const std::optional<std::uint64_t> epoch = natural_in((*json)["epoch"]);
  const auto* owner = (*json)["owner"].get_if<std::string>();
  const auto* in_sync = (*json)["in_sync"].get_if<Array>();
  const auto* wanted = (*json)["wanted"].get_if<Array>();
  if (!epoch || owner == nullptr || in_sync == nullptr || wanted == nullptr) return std::nullopt;
  replication::Record record{{*epoch}, *owner};
  record.planned = {number_in((*json)["planned"])};
  for (const Value& member : *in_sync) {
    const auto* node = member["node"].get_if<std::string>();
    const std::optional<std::uint64_t> store = natural_in(member["store"]);
    if (node == nullptr || !store) return std::nullopt;
    record.in_sync.push_back({*node, {*store}});
  }
  for (const Value& node : *wanted) {
    if (node.kind() != Value::Kind::text) return std::nullopt;
    record.wanted.push_back(node.as<std::string>());
  }
  return record;
}

}  // namespace tenure::lease
