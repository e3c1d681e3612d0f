#include "storage/log/shard_index.hpp"

#include "wire/text.hpp"

namespace tenure::storage {

Location Location::of(std::string_view item, std::uint64_t address) {
  return {address, static_cast<std::uint32_t>(item.size()),
          static_cast<std::uint32_t>(hash_of(item))};
}

bool ShardIndex::follow(const LogItem& item, Location location) {
  if (item.change != 0 && item.change != ++now_.changes) return false;
  return std::visit(
      [&](const auto& what) {
        if constexpr (requires { this->take(what); }) {
          return take(what);
        } else {
          return take(what, location);
        }
      },
      item.what);
}

bool ShardIndex::take(const LogItem::Entry& entry, Location location) {
  const replication::Index index = entry.position.index;
  if (index <= now_.applied || index > now_.last + 1 || now_.partial) return false;
  for (; now_.last >= index && !slots_.empty(); --now_.last) {
    bytes_ -= slots_.back().location.size;
    slots_.pop_back();
  }
  now_.last = index;
  slots_.push_back({entry.position.epoch, location});
  bytes_ += location.size;
  return true;
}

bool ShardIndex::take(const LogItem::Fence& fence) {
  now_.fence = fence.epoch;
  return true;
}

bool ShardIndex::take(const LogItem::Trimmed& trimmed) {
  if (trimmed.base.index > now_.applied) return false;
  for (; first() <= trimmed.base.index; slots_.pop_front()) bytes_ -= slots_.front().location.size;
  now_.base = trimmed.base;
  return true;
}

bool ShardIndex::take(const LogItem::Applied& applied) {
  if (applied.last <= now_.applied || applied.last > now_.last) return false;
  now_.applied = applied.last;
  return true;
}

bool ShardIndex::start_at(replication::Position base, bool partial) {
  now_ = {now_.fence, base, base.index, base.index, partial, now_.changes};
  slots_.clear();
  bytes_ = 0;
  return true;
}

// An entry is written after those before it, also when it is written again.
std::optional<replication::Index> ShardIndex::last_before(std::uint64_t address) const {
  const auto after = std::ranges::partition_point(
      slots_, [&](const Slot& slot) { return slot.location.address < address; });
  if (after == slots_.begin()) return std::nullopt;
  return first() + static_cast<std::size_t>(after - slots_.begin()) - 1;
}

}  // namespace tenure::storage
