// The code actor: it stores the games that have been deployed, hands them to the nodes, and knows
// what each node runs. It serves admin.upload, admin.deploy and admin.games.
#pragma once

#include "actors/durable/kind.hpp"
#include "cluster-config/config.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

// Each argument must outlive it.
std::unique_ptr<Kind> make_code(const config::Config& config, const game::Catalog& games,
                                const game::BundleLoader& load, OwnRows& rows);

}  // namespace tenure::actors
