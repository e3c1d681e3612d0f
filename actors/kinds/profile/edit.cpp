#include "actors/kinds/profile/edit.hpp"

#include <algorithm>
#include <charconv>

#include "wire/fields.hpp"
#include "wire/json.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::actors {

namespace {

bool has_integer_key(const auto& entry) {
  const std::string_view key = entry.first;
  std::int64_t number = 0;
  std::from_chars(key.data(), key.data() + key.size(), number);
  return key == std::to_string(number);
}

void keep_kinds(Value& given, const Value& before) {
  if (auto* map = given.get_if<Map>()) {
    const auto* was = before.get_if<Map>();
    map->set_numbered(
        was != nullptr && was->is_numbered() &&
        std::ranges::all_of(*map, [](const auto& entry) { return has_integer_key(entry); }));
    for (auto& [key, item] : *map) keep_kinds(item, before[key]);
  } else if (auto* items = given.get_if<Array>()) {
    for (std::size_t index = 0; index < items->size(); ++index)
      keep_kinds((*items)[index], before[index]);
  } else if (const auto* binary = before.get_if<Binary>()) {
    if (given == Value(to_base64(binary->bytes))) given = before;
  } else if (given.number() && before.number()) {
    // A browser has rounded an integer past 53 bits.
    if (given.number() == before.number() && given.kind() != before.kind()) given = before;
    if (before.kind() == Value::Kind::real) given = *given.number();
  }
}

}  // namespace

std::string hash_of_profile(const Value& data) {
  return to_hex(hash_of(to_json(data)));
}

Result<Value> edited_profile(const Value& request, const Value& before,
                             const game::Limits& limits) {
  Fields fields(request);
  const Map* given = fields.optional_map("data");
  if (given == nullptr) fields.reject("data", "is missing");
  if (game::weight_of(request["data"]) > limits.state_bytes)
    fields.reject("data", "is larger than scripts.state_bytes", Code::too_large);
  if (!request["data"]["session"].is_null())
    fields.reject("data.session", "is Tenure's own; leave it out");
  if (const Status read = fields.status(); !read) return read.error();
  Value data = request["data"];
  keep_kinds(data, before);
  return data;
}

}  // namespace tenure::actors
