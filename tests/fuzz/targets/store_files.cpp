// What the store reads from its files, as it is and as if it had passed its checksum.
#include <map>

#include "storage/log/shard_index.hpp"
#include "storage/migrate/format_2_wal.hpp"
#include "storage/state/shard_editor.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::fuzz {
namespace {

using namespace storage;

constexpr replication::StoreId fuzzed_store{7};

bool read_log(std::string_view input) try {
  std::ignore = outline_of_wal(input);
  std::ignore = record_from(input, 0, fuzzed_store);
  std::string file = std::string(LogRecord::head_bytes, '\0').append(input);
  finish_record(file, fuzzed_store, 1);
  const std::optional<LogRecord> record = record_at(file, 0, fuzzed_store);
  require(record && record->body == input, "a record is read as it was written");
  require(!record_at(std::string_view(file).substr(0, file.size() - 1), 0, fuzzed_store),
          "a record that is cut short is none");
  ShardIndex index;
  for (const auto& [item, bytes] : record->items()) {
    if (!index.follow(item, Location::of(bytes, 0))) return false;
    require(index.summary().applied <= index.summary().last, "only entries are applied");
  }
  return true;
} catch (const Damage&) {
  return false;
}

std::vector<std::string> log_seeds() {
  const replication::Position first{Epoch{1}, 1};
  std::string items;
  for (const LogItem& item :
       std::initializer_list<LogItem>{{{}, 0, LogItem::Summary{}},
                                      {{}, 0, LogItem::Fence{Epoch{1}}},
                                      {{}, 0, LogItem::Entry{first, "commit"}},
                                      {{}, 1, LogItem::Applied{1}},
                                      {{}, 0, LogItem::Trimmed{first}},
                                      {{}, 2, LogItem::Erased{true}},
                                      {{}, 3, LogItem::Rows{"rows"}},
                                      {{}, 4, LogItem::Installed{first}}}) {
    pack_onto(items, item);
  }
  return {items};
}

struct MemoryPages final : PageSource, PageSink {
  std::optional<std::string> get(std::string_view key) const override {
    const auto found = pages.find(key);
    return found != pages.end() ? std::optional(found->second) : std::nullopt;
  }
  void put(std::string_view key, std::string_view bytes) override {
    pages[std::string(key)] = bytes;
  }
  void erase(std::string_view key) override { pages.erase(std::string(key)); }
  void erase_range(std::string_view first, std::string_view end) override {
    pages.erase(pages.lower_bound(first), pages.lower_bound(end));
  }

  std::map<std::string, std::string, std::less<>> pages;
};

// The input is a piece of a snapshot, and also a page of each height.
bool read_state(std::string_view input) try {
  const auto pages = std::make_shared<MemoryPages>();
  pages->put(page_keys::page("t", 0), input);
  for (const std::uint64_t height : {0, 1}) {
    const Tree tree{{{"", "\xfe", 0, hash_of(input), input.size(), height}}};
    TreeReader(*pages, "t", tree)
        .walk(all_rows(), [](auto, auto) { return true; }, [](auto&) { return true; });
  }

  ShardEditor editor({{}, std::make_shared<MemoryPages>(), std::make_shared<const ShardRoot>()});
  editor.import(input);
  const ShardView view{{}, pages, std::make_shared<const ShardRoot>(editor.write(*pages))};
  std::set<std::string, std::less<>> keys;
  bool has_loss = false;
  for (const StateRow& row : *unpack<std::vector<StateRow>>(input)) {
    keys.insert(row.key);
    has_loss = has_loss || row.lost != StateRow::Lost::nothing;
  }
  view.walk("", [&](std::string_view key, std::string_view /*value*/, StateRow::Lost lost) {
    require(has_loss || lost == StateRow::Lost::nothing, "whole rows are read back whole");
    require(has_loss || keys.erase(std::string(key)) == 1, "each row is read back once");
    return true;
  });
  require(has_loss || keys.empty(), "every row is read back");
  return true;
} catch (const DiskFailure&) {
  return false;
}

std::vector<std::string> state_seeds() {
  const std::string actor = state_key("w");
  const std::vector<StateRow> whole{{state_key(alarm_index) + "12345678w"},
                                    {actor, pack(Seq{3})},
                                    {actor + "l1", "step"},
                                    {actor + "s", "part"}};
  const std::vector<StateRow> damaged{{actor + "l1", "l5", StateRow::Lost::rows},
                                      {state_key("x"), state_key("y"), StateRow::Lost::actors}};
  return {pack(whole), pack(damaged)};
}

}  // namespace

Target log_target() {
  return {"log", read_log, log_seeds};
}

Target state_target() {
  return {"state", read_state, state_seeds};
}

}  // namespace tenure::fuzz
