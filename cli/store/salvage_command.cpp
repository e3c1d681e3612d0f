#include <spdlog/fmt/fmt.h>
#include <iostream>

#include "actors/kinds/all.hpp"
#include "cli/store/replace_actors.hpp"
#include "cli/store/settle_loans.hpp"
#include "cli/store/store_commands.hpp"
#include "cluster-config/config.hpp"
#include "cluster-config/topology.hpp"
#include "storage/backup/salvage.hpp"

namespace tenure::cli {
namespace {

struct SalvageOptions {
  std::string config;
  std::string name;
  std::string data;
  bool keep = false;
  bool drop_damaged = false;
};

Result<std::filesystem::path> data_to_salvage(const SalvageOptions& options) {
  if (options.config.empty() == options.data.empty()) {
    return Error{Code::bad_request, "give either --config or --data"};
  }
  if (!options.data.empty()) return std::filesystem::path(options.data);
  const Result<config::Config> config = config::load(options.config);
  if (!config) return config.error();
  if (options.name.empty() && is_cluster(*config)) {
    return Error{Code::bad_request, options.config + " has several nodes; give --name"};
  }
  const Result<config::Node> node =
      config->node(options.name.empty() ? config->nodes.front().name : options.name);
  if (!node) return node.error();
  return node->data;
}

std::string seq_words(const std::optional<Seq>& seq) {
  return seq ? "step " + std::to_string(seq->value) : "before its first step";
}

void print_salvage(const storage::SalvageReport& report, bool is_single) {
  if (!report.refusal.empty()) std::cout << "The store does not open: " << report.refusal << ".\n";
  std::cout << report.whole_actors << " worlds and other actors can be kept.\n";
  for (const ShardId shard : report.mended_shards) {
    std::cout << "The indexes of shard " << shard.value << " are damaged, and can be made again.\n";
  }
  if (report.loses_nothing()) {
    std::cout << "Nothing that was acknowledged is lost.\n";
    return;
  }
  std::cout << "Lost:\n";
  if (report.lost_entries > 0) std::cout << "  at least " << report.lost_entries << " commits\n";
  for (const auto& [actor, seqs] : report.set_back) {
    std::cout << "  " << actors::all_kinds().describe(actor)
              << (seqs.first == seqs.second ? " loses its latest changes"
                                            : " goes back from " + seq_words(seqs.second) + " to " +
                                                  seq_words(seqs.first))
              << '\n';
  }
  if (report.has_unknown_losses) {
    std::cout
        << "  whatever the unreadable part of the log held: any world may lose its latest steps\n";
  }
  for (const storage::ActorKey& actor : report.damaged) {
    std::cout << "  " << actors::all_kinds().describe(actor) << " is damaged\n";
  }
  for (const ShardId shard : report.unproven_shards) {
    std::cout
        << "  shard " << shard.value
        << (is_single
                ? " has lost its directory: some of its actors may be missing or out of date\n"
                : " has lost its directory, and is left for another node to supply\n");
  }
  for (const ShardId shard : report.emptied_shards) {
    std::cout << "  shard " << shard.value
              << " has lost all that its last restore or refill gave it\n";
  }
}

void drop_actors(storage::Database& store, const std::set<storage::ActorKey>& damaged) {
  Replacements emptied;
  for (const storage::ActorKey& key : damaged) emptied[key];
  apply_log(store);
  const auto no_backup = [](const std::set<storage::ActorKey>& /*wanted*/) {
    return Replacements();
  };
  replace_actors(store, emptied, settle_loans(store, emptied, no_backup));
}

Status salvage_store(std::shared_ptr<storage::StoreFolder> folder, const SalvageOptions& options) {
  storage::Salvage salvage(std::move(folder));
  const storage::SalvageReport& report = salvage.report();
  const bool is_single = salvage.identity().single_node;
  if (report.is_whole()) {
    std::cout << "The store is whole, and holds " << report.whole_actors
              << " worlds and other actors. There is nothing to salvage.\n";
    return {};
  }
  if (options.drop_damaged && !is_single) {
    return Error{Code::bad_request, "--drop-damaged is for a single node"};
  }
  print_salvage(report, is_single);
  if (!options.keep) {
    std::cout << "Nothing was changed. To keep what can be kept, run this again with --keep.\n";
    return {};
  }
  const std::filesystem::path aside = salvage.keep([&](storage::Database& store) {
    if (options.drop_damaged) drop_actors(store, report.damaged);
  });
  std::cout << "Salvaged. The old store is " << aside.string() << ".\n";
  if (!report.damaged.empty() && is_single) {
    std::cout << (options.drop_damaged ? "What was damaged is emptied.\n"
                                       : "What is damaged stays so, until it is deleted or taken "
                                         "from a backup with `tenure restore --damaged`.\n");
  }
  if (!report.unproven_shards.empty() && is_single) {
    std::cout << "`tenure restore --damaged` also takes whatever is missing from a backup.\n";
  }
  std::cout << (is_single ? "Start the node.\n"
                          : "Start the node. If the cluster has no other copy, run `tenure "
                            "recover` first.\n");
  return {};
}

Status run_salvage(const SalvageOptions& options) {
  if (options.drop_damaged && !options.keep) {
    return Error{Code::bad_request, "--drop-damaged needs --keep"};
  }
  const Result<std::filesystem::path> data = data_to_salvage(options);
  if (!data) return data.error();
  const std::filesystem::path store = *data / "store";
  if (std::filesystem::exists(storage::Salvage::finished_store(store))) {
    if (!options.keep) {
      return Error{Code::bad_request, "a salvage was interrupted; run it again with --keep"};
    }
    storage::Salvage::swap_in(store);
    std::cout << "Finished the salvage that was interrupted. Start the node.\n";
    return {};
  }
  const storage::StoreFolder::Holds holds = storage::StoreFolder::contents_of(store);
  if (holds == storage::StoreFolder::Holds::nothing) {
    return Error{Code::bad_request, data->string() + " holds no store"};
  }
  if (holds == storage::StoreFolder::Holds::older_format) {
    return Error{Code::bad_request, store.string() +
                                        " has an older format; start the node to migrate it, or "
                                        "restore a backup if that is refused"};
  }
  const auto folder = storage::StoreFolder::lock(store);
  if (folder) return salvage_store(*folder, options);
  if (folder.error().code != Code::unavailable) return folder.error();
  return Error{Code::unavailable,
               store.string() + " is in use by another process; stop the node first"};
}

}  // namespace

Command salvage_command() {
  const auto options = std::make_shared<SalvageOptions>();
  return {"salvage",
          "Say what can be kept of a damaged store, and keep it",
          R"(The node must be stopped. Without --keep nothing is changed. With it, a new store takes
the place of the old one, which stays beside it. It is safe to interrupt and to run again.

Example:
  tenure salvage --config tenure.toml
  tenure salvage --data .tenure --keep)",
          {{"--config", &options->config, "FILE", "The node's config file"},
           {"--name", &options->name, "NAME", "Which [[node]] of the file, if it has several"},
           {"--data", &options->data, "DIR", "The data directory, in place of --config"},
           {"--keep", &options->keep, "", "Make the new store, and accept what is lost"},
           {"--drop-damaged", &options->drop_damaged, "",
            "With --keep: empty each world or other actor that is damaged"}},
          [options] { return run_salvage(*options); }};
}

}  // namespace tenure::cli
