#include "actors/admin/stores/world_page.hpp"

#include <utf8proc.h>
#include <cstdlib>
#include <map>
#include <memory>

#include "actors/durable/rows/journal.hpp"
#include "actors/kinds/addresses.hpp"
#include "game/state/step.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t most_worlds_examined = 2000;
constexpr std::size_t most_bytes_examined = std::size_t{16} << 20;

// The first field of the journal's checkpoint.
struct SnapshotSeq {
  std::optional<Seq> seq;

  static auto fields(auto& self) { return std::tie(self.seq); }
};

// Actors sort by the length of their keys first, so each length is searched on its own.
std::optional<std::string> world_after(const storage::FrozenShard& shard,
                                       const std::string& after) {
  const char letter = static_cast<char>(kinds::world);
  const auto start_of = [&](std::size_t length) {
    std::string key;
    storage::append_number(key, length, 2);
    return key + letter;
  };
  std::string from = storage::state_key(world_actor(after).key()) + '\0';
  for (;;) {
    std::string actor;
    const auto take = [&](std::string_view key, std::string_view /*hash*/) {
      actor = key.substr(storage::actor_length_bytes);
      return false;
    };
    shard.view().directory().walk(
        {from, storage::all_actors().end}, take, [&](const auto&) -> bool {
          throw storage::Damage("shard " + std::to_string(shard.shard().value) +
                                " has a damaged directory");
        });
    if (actor.empty()) return std::nullopt;
    if (actor.front() == letter) return ActorId::from_key(actor).partition;
    std::string next = start_of(actor.size() + (actor.front() < letter ? 0 : 1));
    if (next <= from) return std::nullopt;
    from = std::move(next);
  }
}

// The few parts of a world that a listing shows: from its snapshot, and the steps since.
class WorldSketch {
 public:
  WorldSketch(const storage::FrozenShard& shard, const std::string& world)
      : shard_(&shard), world_(world), key_(world_actor(world).key()) {}

  // Null if the actor has rows but is no world, such as one that has only returned a loan.
  Value read() {
    Map entry{{"world", world_}, {"shard", shard_->shard().value}};
    if (!load()) {
      entry.emplace("status", "corrupt");
      return entry;
    }
    const Value& tree = tree_;
    if (tree["meta"]["game"].is_null()) return {};
    for (const char* key : {"game", "status", "visibility", "label", "slots", "created_at"}) {
      entry.emplace(key, tree["meta"][key]);
    }
    const auto* members = tree["members"].get_if<Array>();
    entry.emplace("member_count", members != nullptr ? members->size() : 0);
    entry.emplace("seq", seq_.value_or(Seq{}).value);
    entry.emplace("updated_at", tree["clock"]["time"]);
    return entry;
  }

  std::size_t bytes_read() const { return bytes_; }

 private:
  using Visitor = std::function<Status(std::string_view name, std::string_view value)>;

  // The rows from `first` up to `end`.
  Status scan(const std::string& first, const std::string& end, const Visitor& visit) {
    Status status;
    shard_->view().scan(key_, header_, {first, end},
                        [&](std::string_view key, std::string_view stored) {
                          bytes_ += stored.size();
                          const Result<std::string_view> value = unseal(key, stored);
                          status = value ? visit(key.substr(1), *value) : value.error();
                          return status.ok();
                        });
    return status;
  }

  Status get(const std::string& row, const Visitor& visit) { return scan(row, row + '\0', visit); }

  Status load() try {
    header_ = shard_->view().header(key_);
    Status status = get(row_in(Table::checkpoint, ""), [&](auto /*name*/, auto value) -> Status {
      const Result<SnapshotSeq> checkpoint = unpack<SnapshotSeq>(value);
      if (!checkpoint) return checkpoint.error();
      seq_ = checkpoint->seq;
      return {};
    });
    const Visitor restore = [&](std::string_view name, std::string_view value) -> Status {
      Result<Value> part = from_msgpack(value, trusted_limits);
      if (!part) return part.error();
      tree_.as<Map>()[std::string(name)] = *std::move(part);
      return {};
    };
    for (const char* part : {"clock", "members", "meta"}) {
      if (status) status = get(row_in(Table::snapshot, part), restore);
    }
    if (!status) return status;
    return scan(row_in(Table::log, numbered(seq_ ? seq_->value + 1 : 0)),
                row_in(Table::log, numbered(UINT64_MAX)),
                [&](std::string_view name, std::string_view row) {
                  seq_ = Seq{storage::read_number(name)};
                  return fold(row);
                });
  } catch (const storage::Damage& damage) {
    return damage.error();
  }

  Status fold(std::string_view row) {
    const Result<std::vector<std::string_view>> events = Journal::events_in(row);
    if (!events) return events.error();
    for (const std::string_view event : *events) {
      if (Status folded = fold_step(event); !folded) return folded;
    }
    return {};
  }

  Status fold_step(std::string_view event) {
    Result<game::Step> step = unpack<game::Step>(event);
    if (!step) return step.error();
    tree_.as<Map>()["clock"] = Map{{"time", step->time}};
    for (PatchOp& op : step->patch) {
      const auto* top = op.path.empty() ? nullptr : std::get_if<std::string>(op.path.data());
      if (top == nullptr || (*top != "meta" && *top != "members")) continue;
      if (const Result<PatchOp> undo = apply_op(tree_, std::move(op)); !undo) return undo.error();
    }
    return {};
  }

  const storage::FrozenShard* shard_;
  std::string world_;
  storage::ActorKey key_;
  storage::ActorHeader header_;
  Value tree_ = Map{{"meta", nullptr}, {"members", Array{}}};
  std::optional<Seq> seq_;
  std::size_t bytes_ = 0;
};

// One spelling for all that differ only in case or in how a letter is encoded: "STRASSE", "Straße".
// Bytes that are not UTF-8 stay as they are.
std::string folded_for_search(std::string_view text) {
  constexpr auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  const std::vector<utf8proc_uint8_t> given(text.begin(), text.end());
  utf8proc_uint8_t* made = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(given.data(), std::ssize(given), &made, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(made, std::free);
  return size < 0 ? std::string(text) : std::string(made, made + size);
}

// What is pasted into a search often has spaces around it.
std::string sought_in(const WorldQuery& query) {
  constexpr std::string_view spaces = " \t\r\n";
  std::string text = folded_for_search(query.search);
  text.erase(text.find_last_not_of(spaces) + 1);
  return text.erase(0, text.find_first_not_of(spaces));
}

bool mentions(const Value& field, std::string_view sought) {
  const auto* text = field.get_if<std::string>();
  return text != nullptr && folded_for_search(*text).find(sought) != std::string::npos;
}

bool answers_query(const Value& world, const std::string& game, std::string_view sought) {
  return !world.is_null() && (game.empty() || world["game"] == Value(game)) &&
         (sought.empty() || mentions(world["world"], sought) || mentions(world["label"], sought));
}

}  // namespace

WorldPage list_worlds(const std::vector<storage::FrozenShard>& shards, const WorldQuery& query) {
  // The next world of each shard.
  std::map<std::string, const storage::FrozenShard*, decltype(&lists_before)> heads(lists_before);
  const auto look_past = [&](const storage::FrozenShard& shard, const std::string& world) {
    if (std::optional<std::string> next = world_after(shard, world)) heads.emplace(*next, &shard);
  };
  for (const storage::FrozenShard& shard : shards) look_past(shard, query.after);

  const std::string sought = sought_in(query);
  WorldPage page;
  std::size_t bytes = 0;
  for (std::size_t seen = 0; !heads.empty() && page.worlds.size() < query.limit &&
                             seen < most_worlds_examined && bytes < most_bytes_examined;
       ++seen) {
    const auto head = heads.extract(heads.begin());
    WorldSketch sketch(*head.mapped(), head.key());
    if (Value world = sketch.read(); answers_query(world, query.game, sought))
      page.worlds.push_back(std::move(world));
    bytes += sketch.bytes_read();
    page.reached = head.key();
    look_past(*head.mapped(), head.key());
  }
  if (heads.empty()) page.reached.clear();
  return page;
}

}  // namespace tenure::actors
