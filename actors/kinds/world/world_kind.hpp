// WorldKind: a world as the durable base sees it. It loads and saves the parts, and does what comes
// before and after each handler.
#pragma once

#include "actors/kinds/world/alarms.hpp"

namespace tenure::actors {

class WorldKind final : public DeclaredKind, public WorldParts {
 public:
  // Gives a tombstone for a world that is being deleted.
  static Result<std::unique_ptr<Kind>> make(const KindContext& context);
  WorldKind(const KindContext& context, const std::shared_ptr<Roster>& roster)
      : DeclaredKind(context), WorldParts(context, roster) {}

  Traits traits() const override;
  Status restore(std::string_view part, std::string_view bytes) override;
  Status fold(std::string_view event) override;
  Status loaded(Timestamp now) override;
  void snapshot(RowWrites& rows) override { history.snapshot(rows); }
  std::size_t snapshot_bytes() const override { return model.changed_bytes(); }
  std::optional<std::size_t> snapshot_every() const override { return history.snapshot_every(); }
  std::optional<Seq> kept_from() const override { return history.kept_from(); }

  bool is_of_game(std::string_view game) const override { return game == model.game_id(); }
  Result<Value> export_user(const Call& call, const Occasion& occasion) override;
  Result<Value> forget_user(const Call& call, Effects& effects) override;

  void unsubscribed(SubscriberId subscriber) override;
  void lost(SubscriberId subscriber, Timestamp now) override;
  void rest() override { model.rest(); }
  bool stays_active() const override { return alarms_.stays_active(); }
  std::optional<Timestamp> alarm() const override { return alarms_.alarm(); }
  void on_alarm(Effects& effects) override { alarms_.on_alarm(effects); }

 private:
  Result<Value> serve(const Operation& operation, const Call& call, Effects& effects) override;
  Status take(const LetterType& type, const Letter& letter, Effects& effects) override;
  Result<Value> admit_and_serve(const Operation& operation, const Call& call, Effects& effects);

  // Asking for the alarm looks at the clock and the catalog.
  mutable WorldAlarms alarms_{*this};
};

}  // namespace tenure::actors
