#include "tests/support/json_patch.hpp"

#include <stdexcept>

#include "wire/json.hpp"

namespace tenure::testing {
namespace {

std::vector<std::string> pointer_tokens(const std::string& pointer) {
  std::vector<std::string> tokens;
  if (!pointer.starts_with('/')) return tokens;
  for (std::size_t at = 0; at < pointer.size(); ++at) {
    if (pointer[at] == '/') {
      tokens.emplace_back();
    } else if (pointer[at] == '~') {
      tokens.back() += std::string_view("~/").at(static_cast<std::size_t>(pointer.at(++at) - '0'));
    } else {
      tokens.back() += pointer[at];
    }
  }
  return tokens;
}

bool apply_json_op(Value& document, const Value& op) {
  const auto& verb = op["op"].as<std::string>();
  if (verb != "add" && verb != "replace" && verb != "remove") return false;
  if ((op.find("value") == nullptr) != (verb == "remove")) return false;
  std::vector<std::string> tokens = pointer_tokens(op["path"].as<std::string>());
  if (tokens.empty()) return false;
  const std::string last = tokens.back();
  tokens.pop_back();
  Value* parent = &document;
  for (const std::string& token : tokens) {
    auto* array = parent->get_if<Array>();
    parent = array != nullptr ? &array->at(std::stoul(token)) : &parent->as<Map>().at(token);
  }
  if (auto* map = parent->get_if<Map>()) {
    if (verb != "add" && map->erase(last) == 0) return false;
    if (verb != "remove") (*map)[last] = op["value"];
    return true;
  }
  auto& array = parent->as<Array>();
  const std::size_t index = std::stoul(last);
  if (index + (verb == "add" ? 0 : 1) > array.size()) return false;
  const auto offset = static_cast<std::ptrdiff_t>(index);
  if (verb != "add") array.erase(array.begin() + offset);
  if (verb != "remove") array.insert(array.begin() + offset, op["value"]);
  return true;
}

}  // namespace

void apply_json_patch(Value& document, const Array& ops) {
  for (const Value& op : ops) {
    if (!apply_json_op(document, op)) throw std::runtime_error(to_json(op) + " does not fit");
  }
}

}  // namespace tenure::testing
