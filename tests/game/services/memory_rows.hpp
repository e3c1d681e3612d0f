// A RowStore over a map, which counts the rows that it is asked for.
#pragma once

#include <stdexcept>

#include "game/services/row_store.hpp"

namespace tenure::game {

class MemoryRows : RowSource {
 public:
  void commit() {
    for (auto& [name, bytes] : store.take_writes()) {
      if (bytes) {
        rows[name] = *bytes;
      } else {
        rows.erase(name);
      }
    }
  }
  // Those whose names start with none of these letters go.
  void keep_only(std::string_view letters) {
    commit();
    std::erase_if(rows,
                  [&](const auto& row) { return letters.find(row.first[0]) == letters.npos; });
  }

  std::map<std::string, std::string, std::less<>> rows;
  std::size_t reads = 0;
  RowStore store{*this};

 private:
  std::optional<std::string> get(std::string_view name) override {
    ++reads;
    const auto row = rows.find(name);
    return row != rows.end() ? std::optional(row->second) : std::nullopt;
  }
  void scan(std::string_view first, const Visitor& visit) override {
    for (auto row = rows.lower_bound(first); row != rows.end(); ++row) {
      ++reads;
      if (!visit(row->first, row->second)) return;
    }
  }
  void reject(std::string_view name) override { throw std::runtime_error(std::string(name)); }
};

}  // namespace tenure::game
