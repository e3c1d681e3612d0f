// What `tenure bench` prints.
#pragma once

#include "cli/bench/load.hpp"

namespace tenure::cli {

Value report_of(const LoadPlan& plan, const LoadTally& tally);
// Several lines.
std::string report_in_words(const LoadPlan& plan, const LoadTally& tally);
// Part of a line.
std::string second_in_words(const LoadPlan& plan, const LoadTally& second);

}  // namespace tenure::cli
