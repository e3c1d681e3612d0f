// WorldAlarms: makes the actor's one alarm of those of a world's rules, code, sessions and
// attendance, and rings them in the order in which they are due.
#pragma once

#include "actors/kinds/world/parts.hpp"

namespace tenure::actors {

class WorldAlarms {
 public:
  explicit WorldAlarms(WorldParts& world) : world_(&world) {}

  // As in Kind.
  std::optional<Timestamp> alarm();
  void on_alarm(Effects& effects);
  bool stays_active() const {
    return world_->sessions.stays_active() && world_->served(world_->model.game_id());
  }

  // Sets the time of a call or a letter, which has been the wall clock's, and gives the world's.
  // The alarm may have come due since the base looked, and what runs ahead of it must be earlier.
  Timestamp begin(Effects& effects);

 private:
  // In the world's time.
  std::optional<Timestamp> of_rules() const;
  std::optional<Timestamp> of_sessions() const;
  std::optional<Timestamp> of_attendance() const;
  // Whether another alarm has come, and was due before the rules'.
  bool goes_first(std::optional<Timestamp> due, Timestamp now) const;
  Timestamp before_alarm(Timestamp now) const;
  void adopt_members(Effects& effects);

  WorldParts* world_;
  // It has had no code to run, and its sessions have yet to be told that it runs again.
  bool has_stood_still_ = false;
};

}  // namespace tenure::actors
