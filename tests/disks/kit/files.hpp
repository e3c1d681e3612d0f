// Reads, copies and harms the files that a node or a backup leaves.
#pragma once

#include <map>

#include "storage/layout.hpp"
#include "tests/cluster/harness/damage.hpp"

namespace tenure::testing {

using Path = std::filesystem::path;

// The size and a hash of each file, by its path. A folder is there too.
using Fingerprints = std::map<std::string, std::string>;
Fingerprints fingerprints(const Path& folder);

// Whatever was at `to` goes.
void copy_over(const Path& from, const Path& to);

// In the middle of what has been written to the longest log file of a data directory.
Harm harm_to_log(Harm::Kind kind, const Path& data);

// Flips a bit wherever a table file has this text, and gives those files. Throws if none has.
std::vector<Path> flip_in_tables(const Path& data, std::string_view text);

// Throws unless the file can be read to its end.
std::vector<storage::StateRow> rows_of_backup(const Path& file);

}  // namespace tenure::testing
