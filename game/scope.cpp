#include "game/scope.hpp"

#include "game/chunk_key.hpp"
#include "game/game.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Result<std::vector<std::string>> read_scope_list(const std::string& name, const Value& list,
                                                 std::size_t most) {
  const auto wrong = [&](Code code, const std::string& cause) {
    return Error{code, "a scope's " + quote(name) + " must " + cause};
  };
  std::vector<std::string> names;
  // A script's `{}` is a map.
  if (list == Map{}) return names;
  const auto* items = list.get_if<Array>();
  if (items == nullptr) return wrong(Code::bad_request, "be an array of strings");
  if (items->size() > most) {
    return wrong(Code::too_large, "have at most " + std::to_string(most) + " items");
  }
  for (const Value& item : *items) {
    const auto* text = item.get_if<std::string>();
    if (text == nullptr) return wrong(Code::bad_request, "be an array of strings");
    names.push_back(*text);
  }
  return names;
}

}  // namespace

Result<Scope> parse_scope(const Value& scope) {
  const auto* lists = scope.get_if<Map>();
  if (lists == nullptr) {
    return Error{Code::bad_request, R"(a scope must be a map of "players" and "chunk_keys")"};
  }
  Scope parsed;
  for (const auto& [name, list] : *lists) {
    const bool is_players = name == "players";
    if (!is_players && name != "chunk_keys") {
      return Error{Code::bad_request,
                   R"(a scope has only "players" and "chunk_keys", not )" + quote(name)};
    }
    if (list.is_null()) continue;
    auto names = read_scope_list(name, list, is_players ? max_slots : max_chunks_per_call);
    if (!names) return names.error();
    (is_players ? parsed.players : parsed.chunk_keys) = std::move(*names);
  }
  if (!parsed.chunk_keys) return parsed;
  for (const std::string& key : *parsed.chunk_keys) {
    if (const Status status = check_chunk_key(key); !status) return status.error();
  }
  return parsed;
}

}  // namespace tenure::game
