#include "actors/world/roster.hpp"

#include "wire/record.hpp"

namespace tenure::actors {

std::optional<Seq> Roster::joined_at(const UserId& user) const {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.find(user);
  return member == members_.end() ? std::nullopt : std::optional(member->second);
}

Result<Seq> Roster::require(const UserId& user) const {
  const std::scoped_lock lock(mutex_);
  if (!exists_) return Error{Code::world_not_found, "there is no world " + quote(world_)};
  if (const auto member = members_.find(user); member != members_.end()) return member->second;
  return Error{Code::not_member, quote(user) + " is not a member of world " + quote(world_) +
                                     "; send world.join first"};
}

void Roster::create(Effects& effects) {
  effects.on_logged = [self = shared_from_this()] {
    const std::scoped_lock lock(self->mutex_);
    self->exists_ = true;
  };
}

void Roster::join(const UserId& user, Effects& effects) {
  change(user, effects.seq, effects);
}

void Roster::leave(const UserId& user, Effects& effects) {
  change(user, std::nullopt, effects);
}

void Roster::change(const UserId& user, std::optional<Seq> joined, Effects& effects) {
  effects.rows.set(Table::members, user, joined ? std::optional(pack(*joined)) : std::nullopt);
  effects.on_logged = [self = shared_from_this(), user, joined] {
    const std::scoped_lock lock(self->mutex_);
    self->members_.erase(user);
    if (joined) self->members_.emplace(user, *joined);
  };
}

Status Roster::load(const Rows& world_rows) {
  const std::scoped_lock lock(mutex_);
  if (loaded_) return *loaded_;
  exists_ = world_rows.seq().has_value();
  loaded_ = world_rows.scan(Table::members, [&](auto user, auto value) -> Status {
    const Result<Seq> joined = unpack<Seq>(value);
    if (!joined) return joined.error();
    members_.emplace(user, *joined);
    return {};
  });
  return *loaded_;
}

Result<std::shared_ptr<Roster>> Rosters::of(const Activation& activation) {
  const std::string& world = activation.actor.partition;
  std::shared_ptr<Roster> roster = share({world, activation.epoch});
  const Status loaded =
      roster->load(Rows(*database_, activation.shard, ActorId{ActorKind::world, world}.key()));
  if (!loaded) return loaded.error();
  return roster;
}

std::shared_ptr<Roster> Rosters::share(const Key& key) {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Roster>& known = rosters_[key];
  if (std::shared_ptr<Roster> roster = known.lock()) return roster;
  std::shared_ptr<Roster> roster(new Roster(key.first), [this, key](const Roster* unused) {
    delete unused;
    const std::scoped_lock erasing(mutex_);
    const auto entry = rosters_.find(key);
    if (entry != rosters_.end() && entry->second.expired()) rosters_.erase(entry);
  });
  known = roster;
  return roster;
}

}  // namespace tenure::actors
