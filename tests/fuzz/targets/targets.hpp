// What the fuzzers try. Each target takes any bytes, and throws or aborts only on a fault in
// Tenure.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "game/code/catalog.hpp"

namespace tenure::fuzz {

struct Target {
  std::string_view name;
  // Returns whether the input was well formed.
  bool (*run)(std::string_view input);
  // Well-formed inputs to start from.
  std::vector<std::string> (*seeds)();
};

std::span<const Target> all_targets();

Target msgpack_target();
Target json_target();
Target request_target();
Target peer_target();
Target record_target();
Target log_target();
Target state_target();
Target source_map_target();
Target csv_target();
Target key_set_target();
Target forwarded_target();

// The example games that are in Lua.
const game::Catalog& examples();

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("it should hold that ") + what);
}

}  // namespace tenure::fuzz
