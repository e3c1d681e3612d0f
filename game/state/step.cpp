#include "game/state/step.hpp"

#include <algorithm>

namespace tenure::game {

bool Event::is_for(std::string_view user) const {
  return !to || std::ranges::binary_search(*to, user, std::less());
}

}  // namespace tenure::game
