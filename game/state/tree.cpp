#include "game/state/tree.hpp"

#include <algorithm>
#include <array>

#include "game/chunk_key.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr auto whole_parts =
    std::to_array<std::string_view>({"state", "clock", "members", "meta", "wakes", "public"});

// A map of the tree whose entries are parts.
struct PartFamily {
  std::string_view map;
  std::string_view prefix;
};

constexpr PartFamily chunk_parts{"chunks", "chunk/"};
constexpr std::array part_families{PartFamily{"players", player_part_prefix}, chunk_parts,
                                   PartFamily{"loans", "loan/"}, PartFamily{"inputs", "input/"}};

std::string chunk_part(std::string_view key) {
  return std::string(chunk_parts.prefix).append(key);
}

std::string player_part(std::string_view user) {
  return std::string(player_part_prefix).append(user);
}

bool is_whole_part(std::string_view name) {
  return std::ranges::find(whole_parts, name) != whole_parts.end();
}

}  // namespace

std::string_view key_at(const Path& path, std::size_t place) {
  const auto* key = place < path.size() ? std::get_if<std::string>(&path[place]) : nullptr;
  return key != nullptr ? std::string_view(*key) : std::string_view();
}

std::string part_of(const Path& path) {
  const auto* top = path.empty() ? nullptr : std::get_if<std::string>(path.data());
  if (top == nullptr) return {};
  if (is_whole_part(*top)) return *top;
  const auto* key = path.size() < 2 ? nullptr : std::get_if<std::string>(&path[1]);
  if (key == nullptr) return {};
  for (const PartFamily& family : part_families) {
    if (*top == family.map) return std::string(family.prefix) + *key;
  }
  return {};
}

Path path_of(std::string_view part) {
  if (is_whole_part(part)) return {std::string(part)};
  for (const PartFamily& family : part_families) {
    if (!part.starts_with(family.prefix) || !is_utf8(part)) continue;
    return {std::string(family.map), std::string(part.substr(family.prefix.size()))};
  }
  return {};
}

std::size_t part_depth(const Path& path) {
  const auto& top = std::get<std::string>(path.front());
  return std::ranges::find(part_families, top, &PartFamily::map) == part_families.end() ? 1 : 2;
}

bool is_part_root(const Path& path) {
  return path.size() == part_depth(path);
}

std::optional<std::string_view> chunk_key_of(std::string_view part) {
  if (!part.starts_with(chunk_parts.prefix)) return std::nullopt;
  return part.substr(chunk_parts.prefix.size());
}

std::optional<std::string_view> player_of(std::string_view part) {
  if (!part.starts_with(player_part_prefix)) return std::nullopt;
  return part.substr(player_part_prefix.size());
}

Tree::Tree(ChunkLoader load_chunk, PlayerLoader load_players)
    : root_(Map{{"meta", nullptr},
                {"members", Array{}},
                {"clock", Map{{"time", 0}, {"random", 0}}},
                {"state", Map{}},
                {"wakes", Array{}},
                {"public", Map{}},
                {"inputs", Map{}},
                {"players", Map{}},
                {"loans", Map{}},
                {"chunks", Map{}}}),
      load_chunk_(std::move(load_chunk)),
      formers_{.has_all = !load_players.one} {
  formers_.loader = std::move(load_players);
  weigh_parts();
}

void Tree::weigh_parts() const {
  for (const std::string_view part : whole_parts) bytes_.emplace(part, weight_of(root_[part]));
  for (const PartFamily& family : part_families) {
    for (const auto& [key, value] : root_[family.map].as<Map>()) {
      bytes_.emplace(std::string(family.prefix) + key, weight_of(value));
    }
  }
}

void Tree::rest() {
  // Unpacking this much delays the next call by about a millisecond.
  constexpr std::size_t most_packed_bytes = std::size_t{32} << 10;
  if (root_.is_null()) return;
  std::size_t total = 0;
  for (const auto& [part, bytes] : bytes_) {
    total += part.size() + bytes;
    if (total > most_packed_bytes) return;
  }
  packed_ = to_msgpack(root_);
  root_ = nullptr;
  bytes_.clear();
  members_.clear();
}

void Tree::unpack() const {
  Unpacker in(packed_);
  root_ = in.value();
  invariant(in.ok(), "a tree that was packed can be read");
  std::string().swap(packed_);
  weigh_parts();
  for (const Value& user : root_["members"].as<Array>()) members_.insert(user.as<std::string>());
}

std::size_t Tree::part_bytes(std::string_view part) const {
  awake();
  const auto found = bytes_.find(part);
  return found == bytes_.end() ? 0 : found->second;
}

Status Tree::exchange(const std::string& part, const Path& path, PatchOp::Kind& kind,
                      Value& value) {
  const bool removes = kind == PatchOp::Kind::remove;
  std::size_t gained = removes ? 0 : weight_of(value);
  if (Status done = exchange_at(awake(), path, kind, value); !done) return done;

  const bool adds = kind == PatchOp::Kind::remove;
  std::size_t lost = adds ? 0 : weight_of(value);
  const auto* key = std::get_if<std::string>(&path.back());
  if (key != nullptr && (adds || removes) && !is_part_root(path)) {
    (adds ? gained : lost) += text_weight(*key);
  }
  if (gained != lost) {
    const auto entry = bytes_.try_emplace(part).first;
    entry->second = entry->second + gained - lost;
    if (entry->second == 0) bytes_.erase(entry);
  }
  if (part == std::string_view("members")) index_members(path, kind, value);
  if ((removes || adds) && !formers_.has_all && is_part_root(path)) {
    const auto user = player_of(part);
    if (user && removes) formers_.removed.emplace(*user);
    if (user && !removes) formers_.removed.erase(UserId(*user));
  }
  index_header(part);
  return {};
}

void Tree::index_header(std::string_view part) {
  if (part == "meta") {
    has_meta_ = !awake()["meta"].is_null();
    const auto* id = awake()["meta"]["game"].get_if<std::string>();
    // In place, so that a view of it outlives a write to another key.
    game_id_.assign(id != nullptr ? std::string_view(*id) : std::string_view());
  } else if (part == "clock") {
    const auto* time = awake()["clock"]["time"].get_if<std::int64_t>();
    time_ = time != nullptr ? *time : 0;
  }
}

void Tree::index_members(const Path& path, PatchOp::Kind undo_kind, const Value& undo_value) {
  const auto add = [this](const Value& user) {
    if (const auto* id = user.get_if<std::string>()) members_.insert(*id);
  };
  if (path.size() == 1) {
    members_.clear();
    if (const auto* roster = awake()["members"].get_if<Array>())
      std::ranges::for_each(*roster, add);
  } else if (path.size() == 2) {
    if (const auto* gone = undo_value.get_if<std::string>()) {
      if (const auto at = members_.find(*gone); at != members_.end()) members_.erase(at);
    }
    if (undo_kind != PatchOp::Kind::add) add(*find(awake(), path));
  }
}

void Tree::set_time(Timestamp time) {
  if (std::exchange(time_, time) == time) return;
  Value& stored = *awake().find("clock")->find("time");
  if (const std::size_t gained = weight_of(time) - weight_of(stored); gained != 0) {
    bytes_.find("clock")->second += gained;
  }
  stored = time;
}

Result<std::size_t> Tree::load_chunk(std::string_view key) {
  awake();
  std::string part = chunk_part(key);
  if (cache_.use(key)) return part_bytes(part);
  if (const Status status = check_chunk_key(key); !status) return status.error();
  Result<std::optional<std::string>> stored;
  if (load_chunk_ && drop_is_stored_) stored = load_chunk_(key);
  if (!stored) return stored.error();
  std::size_t bytes = 0;
  if (const std::optional<std::string>& packed = *stored) {
    Result<Value> chunk = from_msgpack(*packed, trusted_limits);
    if (!chunk || chunk->kind() != Value::Kind::map) {
      return Error{Code::corrupt, "the stored chunk " + quote(key) + " cannot be read"};
    }
    bytes = weight_of(*chunk);
    bytes_.emplace(std::move(part), bytes);
    chunks().emplace(key, std::move(*chunk));
  }
  cache_.add(key, bytes);
  return bytes;
}

void Tree::mark_chunk_changed(std::string_view key) {
  cache_.mark_changed(key, part_bytes(chunk_part(key)));
}

void Tree::trim_chunks(std::size_t budget) {
  if (!load_chunk_) return;
  while (const std::optional<std::string> key = cache_.evict(budget)) {
    chunks().erase(*key);
    bytes_.erase(chunk_part(*key));
  }
}

void Tree::drop_chunks() {
  for (const auto& [key, chunk] : chunks()) bytes_.erase(chunk_part(key));
  chunks().clear();
  cache_ = {};
  drop_is_stored_ = false;
}

Status Tree::add_player(std::string_view user, std::string_view bytes) {
  if (players().contains(user) || formers_.removed.contains(user)) return {};
  Result<Value> player = from_msgpack(bytes, trusted_limits);
  if (!player || player->kind() != Value::Kind::map) {
    return Error{Code::corrupt, "the stored player " + quote(user) + " cannot be read"};
  }
  bytes_.emplace(player_part(user), weight_of(*player));
  players().emplace(user, *std::move(player));
  formers_.borrowed.emplace(user);
  return {};
}

Status Tree::load_player(std::string_view user) {
  if (formers_.has_all || players().contains(user)) return {};
  const Result<std::optional<std::string>> stored = formers_.loader.one(user);
  if (!stored) return stored.error();
  return *stored ? add_player(user, **stored) : Status();
}

Status Tree::load_all_players(std::size_t most_bytes) {
  if (formers_.has_all) return {};
  std::size_t total = 0;
  Status loaded = formers_.loader.all([&](std::string_view user, std::string_view bytes) -> Status {
    total += user.size() + bytes.size();
    if (total <= most_bytes) return add_player(user, bytes);
    return Error{Code::script_limit, "the world's players, with those who have left, weigh over " +
                                         std::to_string(most_bytes) +
                                         " bytes (memory_bytes); go through its members"};
  });
  if (loaded) formers_ = {.has_all = true};
  return loaded;
}

void Tree::keep_player(std::string_view user) {
  if (formers_.has_all || is_member(user)) return;
  if (const auto at = formers_.borrowed.find(user); at != formers_.borrowed.end()) {
    formers_.borrowed.erase(at);
  }
  formers_.changed_bytes += user.size() + part_bytes(player_part(user));
}

void Tree::forget_player(std::string_view user) {
  bytes_.erase(player_part(user));
  if (const auto at = players().find(user); at != players().end()) players().erase(at);
}

void Tree::return_players() {
  if (formers_.borrowed.empty()) return;
  for (const UserId& user : std::exchange(formers_.borrowed, {})) {
    if (!is_member(user)) forget_player(user);
  }
}

void Tree::mark_players_stored() {
  formers_.removed.clear();
  formers_.changed_bytes = 0;
  if (formers_.has_all || players().size() == members_.size()) return;
  for (auto at = players().begin(); at != players().end();) {
    const std::string& user = (at++)->first;
    if (!is_member(user)) forget_player(user);
  }
}

}  // namespace tenure::game
