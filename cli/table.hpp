// Text in columns, for a terminal.
#pragma once

#include <string>
#include <vector>

namespace tenure::cli {

using Row = std::vector<std::string>;

// One line a row. All rows have the same number of cells.
std::string to_table(const std::vector<Row>& rows);

}  // namespace tenure::cli
