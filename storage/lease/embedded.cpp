#include "storage/lease/embedded.hpp"

#include "storage/disk/batch_thread.hpp"
#include "wire/random.hpp"

namespace tenure::lease {
namespace {

class Embedded final : public Coordinator {
 public:
  explicit Embedded(storage::Database& database)
      : database_(&database), thread_("tenure-leases", [this](const auto& batch) { run(batch); }) {}

  Result<Joined> join(const std::string& cluster_id) override {
    for (ShardId shard; shard.value < database_->identity().shards; shard = shard.next()) {
      leases_.push_back(database_->lease(shard));
    }
    return Joined{cluster_id.empty() ? to_hex(random_bits()) : cluster_id, leases_};
  }

  Result<Members> enrol(replication::StoreId /*store*/) override { return Members(); }

  void amend(replication::Amendment /*amendment*/, Amended done) override {
    done(Error{Code::bad_request, "a single node has no membership to change"});
  }

  void start(Listener listener) override { listener_ = std::move(listener); }

  void propose(std::vector<replication::Proposal> proposals) override {
    thread_.push(std::move(proposals));
  }

 private:
  void run(const std::vector<replication::Proposal>& proposals) {
    Confirmed outcome;
    for (const replication::Proposal& proposal : proposals) {
      replication::Lease& lease = leases_.at(proposal.shard.value);
      if (lease.revision == proposal.compared) {
        lease = {proposal.shard, lease.revision.next(), proposal.record};
      }
      outcome.leases.push_back(lease);
    }
    listener_(std::move(outcome));
  }

  storage::Database* database_;
  std::vector<replication::Lease> leases_;
  Listener listener_;
  storage::BatchThread<replication::Proposal> thread_;
};

}  // namespace

std::unique_ptr<Coordinator> embedded_coordinator(storage::Database& database) {
  return std::make_unique<Embedded>(database);
}

}  // namespace tenure::lease
