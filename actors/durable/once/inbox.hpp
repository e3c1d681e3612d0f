// Takes each letter once. An actor has a row for each sender with the number of the last letter
// that it has taken, which is written in the same commit as that letter's effects.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

// For a `deliver_op` call: gives `take` the letters that are new, in order, until it fails.
Status take_letters(const Call& call, OwnRows& rows, RowWrites& writes,
                    const std::function<Status(const Letter&)>& take);

}  // namespace tenure::actors
