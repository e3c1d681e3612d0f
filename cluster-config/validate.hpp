// The rules that span several settings.
#pragma once

#include "cluster-config/source.hpp"

namespace tenure::config {

// Fills in what follows from other settings, clears what this cluster has no use for, and returns
// the first rule that is broken.
Status settle(Config& config, const Source& source);

}  // namespace tenure::config
