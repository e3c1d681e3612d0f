// The row of Table::base.
#pragma once

#include <optional>
#include <tuple>

#include "wire/ids.hpp"

namespace tenure::actors {

struct BaseRow {
  std::uint64_t next_letter = 1;
  std::optional<Timestamp> indexed_alarm;

  // For an actor that has lost count of its letters. Receivers drop any whose number they have
  // taken, and no actor has sent one each microsecond since 1970.
  void skip_letters(Timestamp now) {
    next_letter = std::max(next_letter, static_cast<std::uint64_t>(now) * 1000);
  }

  bool operator==(const BaseRow&) const = default;
  static auto fields(auto& self) { return std::tie(self.next_letter, self.indexed_alarm); }
};

}  // namespace tenure::actors
