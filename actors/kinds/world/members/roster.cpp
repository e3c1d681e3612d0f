#include "actors/kinds/world/members/roster.hpp"

#include <algorithm>

#include "actors/kinds/addresses.hpp"
#include "wire/awaiting.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// Rows of Table::members. No user's id has a control character.
constexpr std::string_view roster_game_row = "\tgame";
constexpr std::string_view roster_state_row = "\tstate";

struct RosterState {
  std::uint64_t reads_hash = 0;
  Value state;

  static auto fields(auto& self) { return std::tie(self.reads_hash, self.state); }
};

std::uint64_t hash_of_reads(const game::Game& game) {
  const game::SocialRules& rules = game.social();
  if (rules.presence.reads.empty() && rules.chat.reads.empty()) return 0;
  const std::int64_t version = game.manifest().version;
  return hash_of(pack(rules.presence.reads) + pack(rules.chat.reads) +
                 (version == game::first_version ? "" : pack(version)));
}

ChatCommons::Channels stored_channels(const storage::Database& database, ShardId shard,
                                      const std::string& world) {
  ChatCommons::Channels channels;
  for (const storage::ActorKey& key :
       database.actors_with_prefix(shard, ActorId{kinds::chat, world}.key())) {
    const Rows rows(database, shard, key);
    bool is_empty = true;
    const Status read =
        rows.scan_while(row_in(Table::log, ""), row_in(Table::log, numbered(UINT64_MAX)),
                        [&](auto /*row*/, auto /*value*/) { return is_empty = false; });
    // Of a deleted world's channels, only their counters are left.
    if (read && is_empty) continue;
    const Result<std::optional<std::string>> row = rows.get(row_in(Table::extra, opener_row));
    const Result<Holder> opener = unpack<Holder>(row ? row->value_or("") : "");
    channels.emplace(key, opener ? *opener : privileged);
  }
  return channels;
}

}  // namespace

std::optional<Seq> Roster::joined_at(const UserId& user) const {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.find(user);
  return member == members_.end() ? std::nullopt : std::optional(member->second.joined_at);
}

Result<Seq> Roster::require(const UserId& user) const {
  const std::scoped_lock lock(mutex_);
  if (game_.empty()) return Error{Code::world_not_found, "there is no world " + quote(world_)};
  if (const auto member = members_.find(user); member != members_.end()) {
    member->second.is_active = true;
    return member->second.joined_at;
  }
  return Error{Code::not_member, quote(user) + " is not a member of world " + quote(world_) +
                                     "; send world.join first"};
}

bool Roster::take_activity(const UserId& user) {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.find(user);
  return member != members_.end() && std::exchange(member->second.is_active, false);
}

Result<game::GamePtr> Roster::game(const game::Catalog& games) const {
  const std::scoped_lock lock(mutex_);
  Result<game::GamePtr> game = games.find(game_);
  const std::uint64_t reads = game ? hash_of_reads(**game) : 0;
  if (reads == 0 || reads == state_reads_hash_) return game;
  if (paused_) return *paused_;
  return not_yet(Awaiting::code, "the world is moving to new code");
}

void Roster::set_paused(std::optional<Error> cause) {
  const std::scoped_lock lock(mutex_);
  paused_ = cause ? std::make_unique<Error>(*std::move(cause)) : nullptr;
}

bool Roster::is_of_game(std::string_view game) const {
  const std::scoped_lock lock(mutex_);
  return game == game_;
}

ChatCommons& Roster::chat() {
  const std::scoped_lock lock(mutex_);
  if (!chat_) chat_ = std::make_unique<ChatCommons>(stored_channels_);
  return *chat_;
}

std::shared_ptr<const game::WorldFacts> Roster::facts() const {
  const std::scoped_lock lock(mutex_);
  if (facts_) return facts_;
  std::vector<std::pair<Seq, std::string_view>> by_joining;
  by_joining.reserve(members_.size());
  for (const auto& [user, member] : members_) by_joining.emplace_back(member.joined_at, user);
  std::ranges::sort(by_joining);
  game::WorldFacts facts{.id = world_, .state = state_, .game = game_};
  for (const auto& [joined, user] : by_joining) facts.members.emplace_back(user);
  facts_ = std::make_shared<const game::WorldFacts>(std::move(facts));
  return facts_;
}

void Roster::watch(const void* owner, std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  watchers_.emplace(owner, std::move(wake));
}

void Roster::unwatch(const void* owner) {
  const std::scoped_lock lock(mutex_);
  watchers_.erase(owner);
}

void Roster::when_logged(Effects& effects, std::function<void(Roster&)> change) {
  effects.on_logged = [self = shared_from_this(), earlier = std::move(effects.on_logged),
                       change = std::move(change)] {
    if (earlier) earlier();
    const std::scoped_lock lock(self->mutex_);
    change(*self);
    self->facts_.reset();
  };
}

void Roster::create(const game::Game& game, Effects& effects) {
  effects.rows.set(Table::members, roster_game_row, game.manifest().id);
  when_logged(effects, [id = game.manifest().id](Roster& self) {
    self.game_ = id;
    if (self.chat_) self.chat_->forget_channels();
  });
}

void Roster::join(const UserId& user, Effects& effects) {
  effects.rows.set(Table::members, user, pack(effects.seq));
  when_logged(effects, [user, seq = effects.seq](Roster& self) { self.members_[user] = {seq}; });
}

void Roster::leave(const UserId& user, Effects& effects) {
  effects.rows.set(Table::members, user, std::nullopt);
  when_logged(effects, [user](Roster& self) {
    self.members_.erase(user);
    ++self.departures_;
    for (const auto& [owner, wake] : self.watchers_) wake();
  });
}

void Roster::erase(Effects& effects) {
  reads_hash_ = 0;
  when_logged(effects, [](Roster& self) {
    self.game_.clear();
    self.members_.clear();
    self.state_.clear();
  });
}

std::vector<storage::ActorKey> Roster::holders() const {
  const std::scoped_lock lock(mutex_);
  return {holders_.begin(), holders_.end()};
}

std::shared_ptr<Roster> Roster::held_by(storage::ActorKey actor) {
  std::unique_lock lock(mutex_);
  const auto entry = holders_.insert(std::move(actor));
  lock.unlock();
  return {this, [self = shared_from_this(), entry](const Roster* /*held*/) {
            const std::scoped_lock leaving(self->mutex_);
            self->holders_.erase(entry);
          }};
}

void Roster::stepped(const game::Game& game, const Value& state, const Patch& patch,
                     Effects& effects) {
  const game::SocialRules& rules = game.social();
  // A new version of the game may read other keys.
  const std::uint64_t reads = hash_of_reads(game);
  if (std::exchange(reads_hash_, reads) == reads && !game::changes_state_for_hooks(rules, patch)) {
    return;
  }
  RosterState row{reads, game::state_for_hooks(rules, state)};
  effects.rows.set(Table::members, roster_state_row, pack(row));
  when_logged(effects, [reads, read = std::move(row.state)](Roster& self) {
    self.state_ = read.as<Map>();
    self.state_reads_hash_ = reads;
  });
}

Status Roster::load(const Rows& world_rows) {
  const std::scoped_lock lock(mutex_);
  // Damage may have been mended since.
  if (!is_loaded_ || load_error_) {
    load_error_.reset();
    members_.clear();
    const Status read = world_rows.scan(
        Table::members, [this](auto name, auto value) { return load_row(name, value); });
    if (!read) load_error_ = std::make_unique<const Error>(read.error());
    is_loaded_ = true;
  }
  return load_error_ ? Status(*load_error_) : Status();
}

Status Roster::load_row(std::string_view name, std::string_view value) {
  if (name == roster_game_row) {
    game_ = value;
  } else if (name == roster_state_row) {
    Result<RosterState> row = unpack<RosterState>(value);
    if (!row) return row.error();
    reads_hash_ = state_reads_hash_ = row->reads_hash;
    if (auto* state = row->state.get_if<Map>()) state_ = std::move(*state);
  } else {
    const Result<Seq> joined = unpack<Seq>(value);
    if (!joined) return joined.error();
    members_.emplace(name, Member{*joined});
  }
  return {};
}

Result<std::shared_ptr<Roster>> Rosters::of(const Activation& activation) {
  const std::string& world = activation.actor.partition;
  std::shared_ptr<Roster> roster = share({world, activation.epoch}, activation.shard);
  const Status loaded =
      roster->load(Rows(*database_, activation.shard, ActorId{kinds::world, world}.key()));
  if (!loaded) return loaded.error();
  if (activation.actor.kind == kinds::world) return roster;
  return roster->held_by(activation.actor.key());
}

std::shared_ptr<Roster> Rosters::share(const Key& key, ShardId shard) {
  const std::scoped_lock lock(mutex_);
  auto& [kept_key, known] = *rosters_.try_emplace(key).first;
  if (std::shared_ptr<Roster> roster = known.lock()) return roster;
  const auto channels = [this, shard, world = &kept_key.first] {
    return stored_channels(*database_, shard, *world);
  };
  std::shared_ptr<Roster> roster(new Roster(key.first, channels),
                                 [this, epoch = key.second](const Roster* unused) {
                                   const Key own{unused->world(), epoch};
                                   delete unused;
                                   const std::scoped_lock erasing(mutex_);
                                   const auto entry = rosters_.find(own);
                                   if (entry != rosters_.end() && entry->second.expired())
                                     rosters_.erase(entry);
                                 });
  known = roster;
  return roster;
}

}  // namespace tenure::actors
