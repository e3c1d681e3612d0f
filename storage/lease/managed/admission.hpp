// How a managed member that has no data gets into its etcd.
//
// A member that has lost its data must not come back under its old identity: it has forgotten its
// votes and its log, so it could help elect a leader that lacks committed records. Silence from the
// others cannot tell that case from a first boot. So it starts only on evidence:
//
//   a running member lists it as having run    remove it, then as below
//   a running member does not list it          add it, then as below
//   a running member lists it as never run     start
//   every other member has no data either      found the etcd
//
// A majority without data is not enough to found: the silent member may have the cluster, which
// would then have two histories. Only an operator can say that it does not, by naming it as lost.
//
// Each step is chosen afresh from what the others say, so a crash between steps does no harm.
#pragma once

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/managed/command.hpp"

namespace tenure::lease {

// Blocks, running `loop`, until the member may start. Nothing if the loop is stopped first.
// Meanwhile the member's client port tells the others that it has no data.
std::optional<Bootstrap> await_admission(EtcdLoop& loop, const config::Config& config,
                                         const config::Node& self,
                                         const std::vector<NodeName>& lost);

}  // namespace tenure::lease
