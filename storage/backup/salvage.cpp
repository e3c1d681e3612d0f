#include "storage/backup/salvage.hpp"

#include "storage/state/census.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t salvage_cache_bytes = std::size_t{64} << 20;

struct FoundState {
  std::shared_ptr<const Rocks> rocks;
  // Null where there is none.
  Roots roots;
  std::size_t found = 0;
  std::uint64_t changes = 0;
};

FoundState find_state(const Path& folder, std::size_t shards) try {
  FoundState state{
      std::make_shared<const Rocks>(folder, Rocks::Mode::salvage, salvage_cache_bytes)};
  const RocksSnapshot pages(state.rocks);
  for (ShardId shard; shard.value < shards; shard = shard.next()) {
    const auto& root = state.roots.emplace_back(read_root(pages, shard));
    state.found += root ? 1 : 0;
    state.changes += root ? root->changes : 0;
  }
  return state;
} catch (const Damage&) {
  return {nullptr, Roots(shards)};
}

// The table files say nearly all that the MANIFEST did.
FoundState find_in_tables(const Path& folder, const Path& scratch, std::size_t shards) {
  // With no table file, that leaves an empty RocksDB.
  std::ignore = Rocks(scratch, Rocks::Mode::create, salvage_cache_bytes);
  std::error_code no_folder;
  for (const Path& file : std::filesystem::directory_iterator(folder, no_folder)) {
    if (file.extension() != ".sst") continue;
    std::filesystem::create_hard_link(file, scratch / file.filename());
  }
  Rocks::repair(scratch);
  return find_state(scratch, shards);
}

std::string refusal_of(const Path& store, const NodeFile& node) try {
  const State::Home home{store, node.generation, salvage_cache_bytes};
  std::ignore = Replay(store, node.identity.store, State::inspect(home, node.identity.shards));
  return "";
} catch (const Damage& damage) {
  return damage.what();
}

}  // namespace

Salvage::Salvage(std::shared_ptr<StoreFolder> folder)
    : folder_(std::move(folder)), node_(StoreFolder::read_node(folder_->path())) {
  report_.refusal = refusal_of(folder_->path(), node_);
  open_state();
  Roots known = roots_;
  for (auto& root : known) root = root ? root : std::make_shared<const ShardRoot>();
  log_.emplace(folder_->path(), identity().store, known);
  for (ShardId shard; shard.value < roots_.size(); shard = shard.next()) {
    const LogRemnants::Shard& rest = log_->shard(shard);
    if (roots_[shard.value] || !rest.entries.empty()) continue;
    // Neither a root nor a log from the start: only the headers are left to go by.
    ShardRoot root{.applied = {std::max(rest.fence, Epoch{1}), rest.known_last + 1},
                   .actors = UINT64_MAX};
    root.directory.lost.push_back(all_actors());
    known[shard.value] = std::make_shared<const ShardRoot>(std::move(root));
  }
  state_.emplace(rocks_, known);
  report_.has_unknown_losses = log_->has_unknown_losses();
  for (ShardId shard; shard.value < roots_.size(); shard = shard.next()) review(shard);
  for (const auto& [actor, seq] : log_->dropped()) report_.set_back[actor].second = seq;
}

Salvage::~Salvage() {
  state_.reset();
  rocks_.reset();
  std::error_code stays;
  std::filesystem::remove_all(scratch(), stays);
}

void Salvage::open_state() {
  std::filesystem::remove_all(scratch());
  const Path folder = State::Home{folder_->path(), node_.generation}.folder();
  const std::size_t shards = identity().shards;
  FoundState state = find_state(folder, shards);
  if (!report_.refusal.empty()) {
    FoundState repaired = find_in_tables(folder, scratch(), shards);
    if (!state.rocks ||
        std::pair(repaired.found, repaired.changes) > std::pair(state.found, state.changes)) {
      state = std::move(repaired);
    }
  }
  if (!state.rocks) throw Damage("nothing of " + folder.string() + " can be read");
  rocks_ = std::move(state.rocks);
  roots_ = std::move(state.roots);
}

// The alarms come from the headers, so neither index has to be readable.
void Salvage::walk(ShardId shard, const StateVisitor& visit) {
  const ShardView view = state_->uncached_view(shard);
  if (view.root->partial) return;
  const Census census(*state_, shard);
  const auto go_on = [](std::string_view /*key*/, std::string_view /*value*/) { return true; };
  const auto stop = [](const KeyRange& /*lost*/) { return false; };
  const bool has_directory = view.directory().walk(all_actors(), go_on, stop);
  if (!has_directory && !census.is_complete) {
    report_.unproven_shards.insert(shard);
  } else if (!has_directory || !view.alarms().walk(all_rows(), go_on, stop)) {
    report_.mended_shards.insert(shard);
  }
  for (const auto& [key, hash] : census.actors) {
    const std::string actor = key.substr(actor_length_bytes);
    std::optional<SealedHeader> stored;
    try {
      stored = view.stored_header(actor, hash);
    } catch (const Damage&) {
      stored.reset();
    }
    view.walk_actor(actor, stored ? &stored->header : nullptr, "", visit);
    for (const std::string& due : stored.value_or(SealedHeader{}).header.alarms) {
      visit(state_key(alarm_index).append(due).append(actor), "", StateRow::Lost::nothing);
    }
  }
}

void Salvage::review(ShardId shard) {
  std::map<ActorKey, std::optional<Seq>> seqs;
  walk(shard, [&](std::string_view key, std::string_view value, StateRow::Lost lost) {
    const StateKey parts = split_state_key(key).value();
    std::optional<Seq>& seq = seqs[ActorKey(parts.subject())];
    if (lost != StateRow::Lost::nothing) {
      report_.damaged.emplace(parts.actor);
    } else if (parts.row.empty()) {
      seq = *unpack<Seq>(value);
    }
    return true;
  });
  const LogRemnants::Shard& rest = log_->shard(shard);
  if (rest.is_replaced) report_.emptied_shards.insert(shard);
  for (const replication::Entry& entry : rest.entries) {
    if (!entry.payload) continue;
    const Commit commit = *unpack<Commit>(*entry.payload);
    // With no seq, nothing tells a new actor from one that was not found.
    const auto stored = seqs.find(commit.actor);
    const bool follows =
        stored != seqs.end()
            ? stored->second == commit.expected
            : !commit.expected && (commit.seq || !report_.unproven_shards.contains(shard));
    if (!follows && !commit.resets()) {
      orphans_[shard].insert(commit.actor);
      report_.damaged.insert(commit.actor);
    }
    seqs[commit.actor] = commit.seq;
    if (commit.resets()) report_.damaged.erase(commit.actor);
  }
  for (const auto& [actor, seq] : seqs) {
    report_.whole_actors += report_.damaged.contains(actor) ? 0 : 1;
    if (log_->dropped().contains(actor)) report_.set_back[actor].first = seq;
  }
  const replication::Index last = state_->view(shard).root->applied.index + rest.entries.size();
  report_.lost_entries += rest.known_last - std::min(last, rest.known_last);
}

void Salvage::fill(DiskWriter& writer, ShardId shard) {
  const LogRemnants::Shard& rest = log_->shard(shard);
  const replication::Position applied = state_->view(shard).root->applied;
  const Epoch fence = std::max(rest.fence, applied.epoch);
  // Its position would vouch for actors that it may lack, and outrank another node's whole copy.
  if (!identity().single_node &&
      (report_.unproven_shards.contains(shard) || report_.emptied_shards.contains(shard) ||
       state_->view(shard).root->partial)) {
    writer.run({{0, shard, replication::SetFence{fence}},
                {0, shard, replication::Erase{.partial = true}}});
    return;
  }
  ShardFiller filler(writer, shard);
  walk(shard, [&](std::string_view key, std::string_view value, StateRow::Lost lost) {
    filler.add({std::string(key), std::string(value), lost});
    return true;
  });
  for (const ActorKey& actor : orphans_[shard]) {
    filler.add({state_key(actor), std::string(end_of_rows), StateRow::Lost::rows});
  }
  filler.finish(fence, applied, rest.entries);
}

Path Salvage::keep(const std::function<void(Database&)>& finish) {
  const Path draft = Path(folder_->path()) += ".salvaging";
  std::filesystem::remove_all(draft);
  const Result<std::shared_ptr<StoreFolder>> folder = StoreFolder::lock(draft);
  if (!folder) throw DiskFailure(folder.error().message);
  // It may lack what the old one had acknowledged, so it is another copy (rule 8).
  Identity renewed = identity();
  renewed.store = {random_bits()};
  const DatabaseOptions options{draft, renewed.node, renewed.shards, renewed.single_node};
  Database::make(*folder, options, renewed, [&](Database& store) {
    DiskWriter writer(store);
    for (ShardId shard; shard.value < renewed.shards; shard = shard.next()) {
      fill(writer, shard);
    }
    finish(store);
  });
  rename_durably(draft, finished_store(folder_->path()));
  return swap_in(folder_->path());
}

Path Salvage::swap_in(const Path& store) {
  const Path aside = std::filesystem::exists(store) ? set_aside(store) : Path();
  rename_durably(finished_store(store), store);
  return aside;
}

}  // namespace tenure::storage
