#include "storage/state/shard_view.hpp"

#include "storage/files.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::storage {
namespace {

IndexDamage index_damage(ShardId shard, const char* index) {
  return IndexDamage{"shard " + std::to_string(shard.value) + " has a damaged " + index};
}

std::string row_after_table(std::uint8_t letter) {
  return {static_cast<char>(letter + 1)};
}

}  // namespace

std::optional<SealedHeader> ShardView::stored_header(std::string_view actor,
                                                     std::optional<std::uint64_t> hash) const {
  const std::string key = page_keys::header(shard, actor);
  const std::optional<std::string> stored = pages->get(key);
  if (!stored && hash) throw Damage("its header is missing");
  if (!stored) return std::nullopt;
  const std::optional<std::string_view> body = unsealed(*stored, hash_of(key));
  Result<ActorHeader> header = unpack<ActorHeader>(body.value_or(""));
  if (!header) throw Damage("its header fails its checksum");
  const std::uint64_t seal = read_number(std::string_view(*stored).substr(body->size()));
  if (hash && seal != *hash) throw Damage("its header is out of date");
  return SealedHeader{*std::move(header), seal};
}

ActorHeader ShardView::header(std::string_view actor) const {
  std::optional<std::string> hash;
  try {
    hash = directory().get(state_key(actor));
  } catch (const Damage&) {
    throw index_damage(shard, "directory");
  }
  if (!hash) return {};
  ActorHeader found = stored_header(actor, read_number(*hash)).value().header;
  if (found.lost) throw Damage("its header was lost");
  return found;
}

std::optional<std::string> ShardView::get(std::string_view actor, const ActorHeader& header,
                                          std::string_view row) const {
  for (const auto& [letter, tree] : header.tables) {
    if (!row.starts_with(static_cast<char>(letter))) continue;
    return TreeReader(*pages, page_keys::table(shard, actor, letter), tree).get(row);
  }
  return std::nullopt;
}

void ShardView::scan(std::string_view actor, const ActorHeader& header, const KeyRange& rows,
                     const RowVisitor& visit) const {
  if (actor == alarm_index) {
    alarms().walk(rows, visit,
                  [&](const auto&) -> bool { throw index_damage(shard, "index of alarms"); });
  }
  for (const auto& [letter, tree] : header.tables) {
    if (row_after_table(letter) <= rows.first) continue;
    const TreeReader table(*pages, page_keys::table(shard, actor, letter), tree);
    const auto fail = [](const auto&) -> bool { throw Damage("a page is lost or unreadable"); };
    if (!table.walk(rows, visit, fail)) return;
  }
}

// Actors sort by the length of their keys first, so each length is searched on its own.
std::vector<ActorKey> ShardView::actors_with_prefix(std::string_view prefix) const {
  std::vector<ActorKey> found;
  constexpr std::size_t longest = 0xFFFF;
  for (std::size_t size = prefix.size(); size <= longest;) {
    std::string start;
    append_number(start, size, actor_length_bytes);
    start.append(prefix);
    // The length of the first key that does not match.
    std::size_t next = longest + 1;
    const auto take = [&](std::string_view key, std::string_view /*hash*/) {
      if (key.starts_with(start)) {
        found.emplace_back(key.substr(actor_length_bytes));
        return true;
      }
      next = key.size() - actor_length_bytes;
      return false;
    };
    directory().walk({start, all_actors().end}, take, [&](const KeyRange& lost) {
      if (lost.first.starts_with(start)) throw index_damage(shard, "directory");
      next = read_number(lost.first.substr(0, actor_length_bytes));
      return false;
    });
    size = std::max(size + 1, next);
  }
  return found;
}

bool ShardView::walk(std::string_view first, const StateVisitor& visit) const {
  const StateKey from = split_state_key(first).value_or(StateKey{});
  const std::string alarm_key = state_key(alarm_index);
  const auto give_alarm = [&](std::string_view row, std::string_view value) {
    return visit(alarm_key + std::string(row), value, StateRow::Lost::nothing);
  };
  const auto give_lost_alarms = [&](const KeyRange& lost) {
    return visit(alarm_key + lost.first, lost.end, StateRow::Lost::rows);
  };
  if (first < page_keys::end_of(alarm_key) &&
      !alarms().walk({std::string(from.row), all_rows().end}, give_alarm, give_lost_alarms)) {
    return false;
  }
  const auto give_actor = [&](std::string_view key, std::string_view hash) {
    const std::string_view actor = key.substr(actor_length_bytes);
    const std::string_view first_row = actor == from.actor ? from.row : "";
    if (first_row >= end_of_rows) return true;
    std::optional<SealedHeader> stored;
    try {
      stored = stored_header(actor, read_number(hash));
    } catch (const Damage&) {
      return walk_actor(actor, nullptr, first_row, visit);
    }
    return walk_actor(actor, &stored->header, first_row, visit);
  };
  const auto give_lost_actors = [&](const KeyRange& lost) {
    return visit(lost.first, lost.end, StateRow::Lost::actors);
  };
  const std::string start = from.actor.empty() ? std::string(first) : state_key(from.actor);
  return directory().walk({start, all_actors().end}, give_actor, give_lost_actors);
}

bool ShardView::walk_actor(std::string_view actor, const ActorHeader* header,
                           std::string_view first, const StateVisitor& visit) const {
  std::string key = state_key(actor);
  if (header == nullptr || header->lost) return visit(key, end_of_rows, StateRow::Lost::rows);
  if (first.empty() && header->seq && !visit(key, pack(*header->seq), StateRow::Lost::nothing)) {
    return false;
  }
  const std::size_t actor_bytes = key.size();
  const auto key_of = [&](std::string_view row) -> const std::string& {
    return key.replace(actor_bytes, std::string::npos, row);
  };
  const RowVisitor give = [&](std::string_view row, std::string_view value) {
    return visit(key_of(row), value, StateRow::Lost::nothing);
  };
  const LossVisitor give_loss = [&](const KeyRange& lost) {
    return visit(key_of(lost.first), lost.end, StateRow::Lost::rows);
  };
  const KeyRange rows{std::string(first), all_rows().end};
  return std::ranges::all_of(header->tables, [&](const ActorHeader::Table& table) {
    return TreeReader(*pages, page_keys::table(shard, actor, table.letter), table.tree)
        .walk(rows, give, give_loss);
  });
}

}  // namespace tenure::storage
