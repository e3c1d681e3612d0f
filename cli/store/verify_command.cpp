#include <algorithm>
#include <iostream>
#include <map>

#include "actors/kinds/all.hpp"
#include "cli/store/store_commands.hpp"
#include "cli/store/store_tools.hpp"
#include "wire/json.hpp"
#include "wire/record.hpp"

namespace tenure::cli {
namespace {

struct ShardVerdict {
  std::size_t copies = 0;
  std::int64_t rows = 0;
  // One line each.
  std::vector<std::string> faults;
};

// Compares one shard's in-sync copies page by page, up to the first page with a fault.
class ShardComparison {
 public:
  // The furthest that any copy has applied is committed, so all the others have it in their logs.
  explicit ShardComparison(Pinned& pinned) : pinned_(&pinned) {
    const auto index_of = [](const Value& copy) { return copy["index"].as<std::int64_t>(); };
    position_ = std::ranges::max(pinned.copies(), {}, index_of).as<Map>();
    verdict_.copies = pinned.copies().size();
  }

  Result<ShardVerdict> run(const std::function<void()>& report) {
    do {
      if (const Status compared = compare_page(); !compared) return compared.error();
      report();
    } while (verdict_.faults.empty() && !from_.is_null());
    return verdict_;
  }

 private:
  Result<Value> page_of(const NodeName& node, const std::string& verb) {
    position_["node"] = node;
    return pinned_->page(verb, position_, from_);
  }

  Status compare_page() {
    // The nodes whose rows pass their own checksums, by the digest that they gave.
    std::map<std::string, std::vector<NodeName>> sides;
    Value page;
    for (const Value& copy : pinned_->copies()) {
      const auto& node = copy["node"].as<std::string>();
      const Result<Value> digest = page_of(node, "digest");
      if (!digest && digest.error().code != Code::corrupt) return digest.error();
      if (!digest) {
        verdict_.faults.push_back(digest.error().message);
      } else if ((*digest)["damaged"] != Value(0)) {
        verdict_.faults.push_back(
            "node " + node + " has a damaged row in " +
            actors::all_kinds().describe(bytes_of((*digest)["damaged_actor"])));
      } else {
        page = *digest;
        sides[to_json(page)].push_back(node);
      }
    }
    if (sides.size() > 1) blame(sides);
    if (!verdict_.faults.empty()) return {};
    verdict_.rows += page["count"].as<std::int64_t>();
    from_ = page["next"];
    return {};
  }

  void blame(const std::map<std::string, std::vector<NodeName>>& sides) {
    const auto size_of = [](const auto& side) { return side.second.size(); };
    const auto most = std::ranges::max_element(sides, {}, size_of);
    const bool is_tie = std::ranges::count(sides, size_of(*most), size_of) > 1;
    std::string others = size_of(*most) > 1 ? "nodes" : "node";
    for (const NodeName& node : most->second) others.append(" ").append(node);
    for (const auto& [digest, nodes] : sides) {
      if (digest == most->first) continue;
      for (const NodeName& node : nodes) {
        std::string line = "node " + node;
        line.append(" differs from ").append(others).append(locate(node, most->second.front()));
        verdict_.faults.push_back(is_tie ? line + ", and no majority says which is right" : line);
      }
    }
  }

  std::vector<storage::StateRow> rows_of(const NodeName& node) {
    const Result<Value> page = page_of(node, "read");
    auto rows = unpack<std::vector<storage::StateRow>>(page ? bytes_of((*page)["rows"]) : "");
    return rows ? *std::move(rows) : std::vector<storage::StateRow>();
  }

  // " in the world …", if the rows tell.
  std::string locate(const NodeName& one, const NodeName& other) {
    const std::vector<storage::StateRow> ones = rows_of(one);
    const std::vector<storage::StateRow> others = rows_of(other);
    const auto [left, right] = std::ranges::mismatch(ones, others);
    std::string key = left != ones.end() ? left->key : "";
    if (right != others.end() && (key.empty() || right->key < key)) key = right->key;
    const std::optional<storage::StateKey> parts = storage::split_state_key(key);
    return parts ? " in " + actors::all_kinds().describe(parts->subject()) : "";
  }

  Pinned* pinned_;
  Map position_;
  Value from_;
  ShardVerdict verdict_;
};

Result<ShardVerdict> verify_shard(const Target& target, std::size_t shard,
                                  const std::function<void()>& report) {
  Result<ShardVerdict> verdict;
  const Status status = with_retries([&](int /*attempt*/) -> Status {
    const Result<Value> pin = ask_admin(target, "admin.pin.shard", {{"shard", shard}});
    if (pin) {
      Pinned pinned(target, *pin);
      verdict = ShardComparison(pinned).run(report);
    } else if (pin.error().code == Code::corrupt) {
      verdict = ShardVerdict{.faults = {pin.error().message}};
    } else {
      verdict = pin.error();
    }
    return verdict ? Status() : verdict.error();
  });
  if (status) return verdict;
  return Error{status.error().code,
               "cannot check shard " + std::to_string(shard) + ": " + status.error().message};
}

Status verify_cluster(const TargetFlags& flags) {
  const Result<Target> target = choose_target(flags);
  if (!target) return target.error();
  const Result<Value> cluster = ask_admin(*target, "admin.status", {});
  if (!cluster) return cluster.error();
  const std::size_t shards = (*cluster)["shards"].as<Array>().size();
  const std::string of_all = " of " + std::to_string(shards) + " shards";
  std::size_t faulty = 0;
  std::size_t short_of_copies = 0;
  std::int64_t rows = 0;
  std::string first_fault;
  ProgressLines progress;
  for (std::size_t shard = 0; shard < shards; ++shard) {
    const Result<ShardVerdict> verdict = verify_shard(
        *target, shard, [&] { progress.show("Comparing: " + std::to_string(shard) + of_all); });
    if (!verdict) return verdict.error();
    for (const std::string& fault : verdict->faults) {
      const std::string line = "shard " + std::to_string(shard) + ": " + fault;
      std::cout << line << '\n' << std::flush;
      if (first_fault.empty()) first_fault = line;
    }
    faulty += verdict->faults.empty() ? 0 : 1;
    short_of_copies += static_cast<double>(verdict->copies) < (*cluster)["copies"].number() ? 1 : 0;
    rows += verdict->rows;
  }
  if (faulty > 0) {
    return Error{Code::corrupt, "a copy is wrong in " + std::to_string(faulty) + of_all +
                                    ", first in " + first_fault +
                                    "; a cluster refills a damaged copy by itself, and one that "
                                    "differs once its data directory is emptied; with no good "
                                    "copy, run `tenure salvage` or restore a backup"};
  }
  std::cout << "The copies of all " << shards << " shards agree, on " << rows << " rows.\n";
  if (short_of_copies > 0)
    std::cout << short_of_copies << of_all << " have a copy out of sync, which was left out.\n";
  return {};
}

Status verify_backup(const std::filesystem::path& file) {
  Result<storage::BackupReader> reader = storage::BackupReader::open(file);
  if (!reader) return reader.error();
  const Result<std::set<storage::ActorKey>> damaged = read_backup(*reader, "Checking");
  if (!damaged) return damaged.error();
  const std::string holds = "holds " + describe_backup(reader->header());
  if (!damaged->empty()) {
    return Error{Code::corrupt, reader->name() + " " + holds + ", but lacks rows of " +
                                    describe_actors(*damaged) + ", which were damaged by then"};
  }
  std::cout << reader->name() << " is whole, and " << holds << ".\n";
  return {};
}

}  // namespace

Command verify_command() {
  const auto file = std::make_shared<std::string>();
  const auto target = std::make_shared<TargetFlags>();
  return {
      "verify", "Compare the copies of a running cluster, or check a backup",
      R"(Reads every in-sync copy as of the same log entry. Exits with 1 if one is damaged or
differs, and names its shard and node. Outside `tenure dev` this needs the admin token.

Example:
  tenure verify --config cluster.toml
  tenure verify --backup monday.backup)",
      with_admin_flags({{"--backup", file.get(), "FILE",
                         "Check this file (- is standard input), and no cluster"}},
                       *target),
      [file, target] { return file->empty() ? verify_cluster(*target) : verify_backup(*file); }};
}

}  // namespace tenure::cli
