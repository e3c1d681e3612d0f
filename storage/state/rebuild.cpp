#include "storage/state/rebuild.hpp"

#include "storage/state/census.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t rebuild_slice_bytes = std::size_t{1} << 20;

}  // namespace

// An actor that is new since the census has been written to both.
bool Rebuild::advance(const Version& newest) {
  const ShardView view = newest.uncached_view(shard_);
  if (!actors_) {
    actors_.emplace();
    for (const auto& [key, hash] : Census(newest, shard_).actors) actors_->push_back(key);
  }
  for (slice_bytes_ = 0; !actors_->empty() && slice_bytes_ + batch_.bytes() < rebuild_slice_bytes;
       actors_->pop_back()) {
    copy_actor(view, std::string_view(actors_->back()).substr(actor_length_bytes));
  }
  if (actors_->empty()) {
    copy_pages(view, page_keys::directory(shard_), view.root->directory.pages);
    copy_pages(view, page_keys::alarms(shard_), view.root->alarms.pages);
    write_root(batch_, shard_, *view.root);
    actors_.reset();
    shard_ = shard_.next();
  }
  spill();
  return shard_.value == newest.roots().size();
}

// What cannot be read is left out. Its parent still names it, and so it stays known as damage.
void Rebuild::copy_actor(const ShardView& view, std::string_view actor) try {
  const std::optional<SealedHeader> stored = view.stored_header(actor, std::nullopt);
  if (!stored) return;
  const std::string key = page_keys::header(shard_, actor);
  batch_.put(key, view.pages->get(key).value_or(""));
  for (const auto& [letter, tree] : stored->header.tables) {
    copy_pages(view, page_keys::table(shard_, actor, letter), tree.pages);
  }
} catch (const Damage&) {
  return;
}

void Rebuild::copy_pages(const ShardView& view, const std::string& key,
                         const std::vector<PageRef>& refs) {
  for (const PageRef& ref : refs) {
    try {
      const Page page(*view.pages, key, ref);
      batch_.put(page_keys::page(key, ref.id), page.bytes);
      copy_pages(view, key, page.children);
    } catch (const Damage&) {
      continue;
    }
    if (batch_.bytes() >= rebuild_slice_bytes) spill();
  }
}

void Rebuild::spill() {
  slice_bytes_ += batch_.bytes();
  target_->write(batch_);
  batch_.clear();
}

}  // namespace tenure::storage
