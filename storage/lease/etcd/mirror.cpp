#include "storage/lease/etcd/mirror.hpp"

#include "storage/lease/etcd/membership_json.hpp"
#include "wire/text.hpp"

namespace tenure::lease {

using replication::Lease;
using replication::Proposal;
using replication::Revision;

Result<Joined> Mirror::join(const Value& listing, const std::string& cluster_id) {
  cluster_id_ = cluster_id;
  Result<std::vector<Lease>> leases = read_listing(listing);
  if (!leases) return leases.error();
  remember(*leases);
  return Joined{cluster_id_, *std::move(leases)};
}

void Mirror::start(Listener listener) {
  listener_ = std::move(listener);
  if (membership_) listener_(membership_);
  report_alive();
}

void Mirror::on_listing(const Value& listing) {
  Result<std::vector<Lease>> leases = read_listing(listing);
  if (!leases) return lose(leases.error());
  std::erase_if(*leases, [](const Lease& lease) { return lease.revision.value == 0; });
  confirm(*std::move(leases));
  report_alive();
  for (const KeyValue& pair : keys_.read_range(listing)) {
    if (pair.name != Keyspace::membership) continue;
    if (Status taken = on_membership(pair); !taken) lose(taken.error());
  }
}

void Mirror::on_changes(const Array& changes) {
  std::vector<Lease> leases;
  for (const Value& change : changes) {
    const KeyValue pair = keys_.read(change["kv"]);
    const bool deleted = change["type"] == Value("DELETE");
    const std::optional<ShardId> shard = Keyspace::shard_named(pair.name);
    const bool is_record = shard && shard->value < shards();
    if (pair.name.starts_with(Keyspace::alive)) {
      const NodeName node = pair.name.substr(Keyspace::alive.size());
      alive_.erase(node);
      if (!deleted) alive_.insert(node);
    } else if (deleted && (is_record || pair.name == Keyspace::cluster)) {
      return lose(gone(pair.name, "was deleted"));
    } else if (pair.name == Keyspace::cluster) {
      if (Status same = check_identity({pair}); !same) return lose(same.error());
    } else if (pair.name == Keyspace::membership && !deleted) {
      // After the records that came before it, so that no node is judged by older ones.
      confirm(std::exchange(leases, {}));
      if (Status taken = on_membership(pair); !taken) return lose(taken.error());
    } else if (is_record) {
      Result<Lease> lease = read_lease(*shard, pair);
      if (!lease) return lose(lease.error());
      leases.push_back(*std::move(lease));
    }
  }
  confirm(std::move(leases));
  report_alive();
}

bool Mirror::accepts_cluster_key(const Value& response, Revision known) {
  return check_cluster_key(response, known).ok();
}

void Mirror::on_cluster_key(const Value& response, Revision known) {
  if (Status sound = check_cluster_key(response, known); !sound) lose(sound.error());
}

Status Mirror::check_cluster_key(const Value& response, Revision known) {
  if (Status same = check_identity(keys_.read_range(response)); !same) return same;
  if (revision_of(response) < known) return gone("", "has gone back to an earlier revision");
  newest_ = std::max(newest_, revision_of(response));
  return {};
}

Status Mirror::on_membership(const KeyValue& pair) {
  if (membership_ && pair.revision <= membership_->revision) return {};
  std::optional<replication::Membership> membership = decode_membership(pair, shards());
  if (!membership) return gone(pair.name, "is malformed");
  membership_ = std::make_shared<const replication::Membership>(*std::move(membership));
  if (listener_) listener_(membership_);
  return {};
}

std::optional<Lease> Mirror::winner_over(const Proposal& proposal, const Value& response) {
  const std::vector<KeyValue> pairs = keys_.read_range(response);
  if (pairs.empty() || pairs[0].revision <= proposal.compared) {
    lose(gone(Keyspace::shard(proposal.shard),
              "is missing or has gone back to an earlier revision"));
    return std::nullopt;
  }
  Result<Lease> lease = read_lease(proposal.shard, pairs[0]);
  if (lease) return *std::move(lease);
  lose(lease.error());
  return std::nullopt;
}

void Mirror::confirm(std::vector<Lease> leases) {
  remember(leases);
  if (!leases.empty()) listener_(Confirmed{std::move(leases)});
}

void Mirror::unanswered(std::vector<Proposal> proposals) {
  if (!proposals.empty()) listener_(Unanswered{std::move(proposals)});
}

Result<std::vector<Lease>> Mirror::read_listing(const Value& listing) {
  const std::vector<KeyValue> pairs = keys_.read_range(listing);
  if (Status same = check_identity(pairs); !same) return same.error();
  std::vector<Lease> leases(shards());
  for (std::size_t i = 0; i < shards(); ++i) leases[i].shard.value = static_cast<std::uint16_t>(i);
  alive_.clear();
  for (const KeyValue& pair : pairs) {
    if (pair.name.starts_with(Keyspace::alive)) {
      alive_.insert(pair.name.substr(Keyspace::alive.size()));
    }
    const std::optional<ShardId> shard = Keyspace::shard_named(pair.name);
    if (!shard || shard->value >= shards()) continue;
    Result<Lease> lease = read_lease(*shard, pair);
    if (!lease) return lease.error();
    leases[shard->value] = *std::move(lease);
  }
  for (const Lease& lease : leases) {
    // A proposal's answer may have shown a write that came after this listing.
    const Revision seen = revisions_[lease.shard.value];
    if (lease.revision < seen && seen <= revision_of(listing)) {
      return gone(Keyspace::shard(lease.shard), "was deleted");
    }
  }
  newest_ = std::max(newest_, revision_of(listing));
  return leases;
}

Status Mirror::check_identity(const std::vector<KeyValue>& pairs) {
  const auto pair = std::ranges::find(pairs, Keyspace::cluster, &KeyValue::name);
  if (pair == pairs.end())
    return gone(Keyspace::cluster, "is missing, though the cluster has data");
  const std::optional<Identity> identity = decode_identity(pair->value);
  if (!identity) return gone(Keyspace::cluster, "is malformed");
  const std::string subject = "the cluster at " + quote(keys_.path("")) + " in etcd ";
  if (identity->format > Identity::newest_format) {
    return Error{Code::bad_request, subject + "has format " + std::to_string(identity->format) +
                                        ", which is newer than this program; upgrade this node"};
  }
  if (!cluster_id_.empty() && identity->id != cluster_id_) {
    return Error{Code::corrupt, subject + "has the id " + quote(identity->id) +
                                    ", but this node's data belongs to " + quote(cluster_id_) +
                                    "; check the cluster's name, [etcd] and the data folder"};
  }
  if (identity->shards != shards()) {
    return Error{Code::bad_request, subject + "has " + std::to_string(identity->shards) +
                                        " shards, not " + std::to_string(shards()) +
                                        ", and that cannot change; set shards = " +
                                        std::to_string(identity->shards) + " under [cluster]"};
  }
  cluster_id_ = identity->id;
  identity_ = pair->value;
  return {};
}

Result<Lease> Mirror::read_lease(ShardId shard, const KeyValue& pair) const {
  std::optional<replication::Record> record = decode_record(pair.value);
  if (!record) return gone(pair.name, "is malformed");
  return Lease{shard, pair.revision, std::move(*record)};
}

Error Mirror::gone(std::string_view name, std::string_view fate) const {
  return {Code::corrupt, "the etcd key " + quote(keys_.path(name)) + " " + std::string(fate) +
                             "; check the cluster's name and [etcd]. If etcd's data is lost, keep "
                             "every data directory, stop all nodes and run `tenure recover`"};
}

void Mirror::remember(const std::vector<Lease>& leases) {
  for (const Lease& lease : leases) {
    Revision& seen = revisions_[lease.shard.value];
    seen = std::max(seen, lease.revision);
    newest_ = std::max(newest_, lease.revision);
  }
}

void Mirror::report_alive() {
  if (reported_alive_ == alive_) return;
  reported_alive_ = alive_;
  listener_(Alive{{alive_.begin(), alive_.end()}});
}

void Mirror::lose(Error error) {
  if (!std::exchange(lost_, true)) listener_(Lost{std::move(error)});
}

}  // namespace tenure::lease
