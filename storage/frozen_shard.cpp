#include "storage/frozen_shard.hpp"

#include "storage/disk/state_worker.hpp"

namespace tenure::storage {
namespace {

// Writes that stay in memory, over the pages that they change.
class PagesInMemory final : public PageSource, public PageSink {
 public:
  explicit PagesInMemory(std::shared_ptr<const PageSource> stored) : stored_(std::move(stored)) {}

  // No tree names a page that is erased, so erasures need not hide anything.
  std::optional<std::string> get(std::string_view key) const override {
    const auto written = written_.find(key);
    return written != written_.end() ? written->second : stored_->get(key);
  }
  void put(std::string_view key, std::string_view bytes) override {
    written_.insert_or_assign(std::string(key), bytes);
  }
  void erase(std::string_view /*key*/) override {}
  void erase_range(std::string_view /*first*/, std::string_view /*end*/) override {}

 private:
  std::shared_ptr<const PageSource> stored_;
  std::map<std::string, std::string, std::less<>> written_;
};

}  // namespace

Moment moment_of(const Database& database) {
  auto moment = std::make_shared<StoreMoment>();
  moment->tails = database.log().tails([&](ShardId shard) {
    if (!moment->state) moment->state = database.state().version();
    return moment->state->roots()[shard.value]->applied.index;
  });
  return moment;
}

FrozenShard::FrozenShard(const Database& database, Moment moment, ShardId shard)
    : database_(&database),
      moment_(std::move(moment)),
      view_(moment_->state->uncached_view(shard)) {}

// Two logs that share a position are equal up to it, so the last entry vouches for the others.
Status FrozenShard::advance_to(replication::Position target) {
  using Entries = std::vector<replication::Entry>;
  const Error refusal{Code::unavailable, "node " + database_->identity().node +
                                             " cannot read shard " + std::to_string(shard().value) +
                                             " as of entry " + std::to_string(target.index)};
  const auto lead_there = [&](const Entries& entries) {
    return position().index + entries.size() == target.index &&
           (entries.empty() ? position() : entries.back().position) == target;
  };
  const replication::Index first = position().index + 1;
  Entries entries;
  try {
    entries = moment_->tails.read(shard(), first, target.index).value_or(Entries());
    if (!lead_there(entries))
      entries = database_->log().read(shard(), first, target.index, SIZE_MAX);
  } catch (const Damage&) {
    // The entries are in memory too, and the state will soon have them.
    return refusal;
  }
  if (view_.root->partial || !lead_there(entries)) return refusal;
  ShardEditor editor(view_);
  editor.apply(entries);
  const auto pages = std::make_shared<PagesInMemory>(view_.pages);
  view_ = {shard(), pages, std::make_shared<const ShardRoot>(editor.write(*pages))};
  return {};
}

void FrozenShard::scan(std::string_view first, const StateVisitor& visit) const {
  view_.walk(first, [&](std::string_view key, std::string_view value, StateRow::Lost lost) {
    if (lost != StateRow::Lost::nothing) note_loss(view_, database_->findings(), key, lost);
    return visit(key, value, lost);
  });
}

}  // namespace tenure::storage
