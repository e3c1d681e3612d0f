// Starts a node on a damaged directory, and judges all that it does.
#pragma once

#include "tests/disks/damage/specimen.hpp"

namespace tenure::testing {

// The harm has been done to the specimen's directory. Gives the outcome in a few words, or throws
// std::runtime_error with what was wrong.
std::string run_trial(Specimen& specimen, const Harm& harm, bool backup_first);

}  // namespace tenure::testing
