// Real etcd members on free loopback ports, and coordinators whose events a test can wait for.
#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "storage/lease/etcd.hpp"
#include "storage/lease/managed_etcd.hpp"
#include "tests/support/sandbox.hpp"
#include "wire/value.hpp"

namespace tenure::lease::fixture {

// False if `condition` has not held after 30 seconds.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

// A record that is told from others by its epoch.
replication::Record record_at(std::uint64_t epoch);

// The config of nodes a, b and c with a managed etcd. No member runs until it is started.
class Etcd {
 public:
  enum class Keys { own, configured };

  explicit Etcd(Keys keys = Keys::own);

  void start(std::size_t member);
  // Returns once all three serve.
  void start_all();
  void stop(std::size_t member) { members_.at(member).reset(); }
  // As when its node is killed.
  void kill(std::size_t member);
  int pid(std::size_t member) const { return members_.at(member)->pid(); }

  Status await_start(std::size_t member) const { return members_.at(member)->await_start(); }
  // The files of that member's node.
  config::Tls tls(std::size_t member) const;

  // A call that bypasses the coordinator. Null if it fails.
  Value call(std::size_t member, std::string_view path, Map request = {}) const;
  bool serves(std::size_t member) const;
  // Empty unless the member serves.
  std::string member_id(std::size_t member) const;
  std::size_t leader() const;
  // These take a key's name under the cluster's prefix, and return etcd's answer.
  Value get(std::string_view name) const;
  Value put(std::string_view name, std::string_view value) const;
  Value erase(std::string_view name) const;

  testing::TempDir folder;
  config::Config config;

 private:
  Value must_call(std::string_view path, Map request) const;

  std::vector<std::unique_ptr<ManagedEtcd>> members_{3};
};

// Tries again for as long as etcd is unavailable.
Result<Joined> join_patiently(Coordinator& coordinator, const std::string& cluster_id = "");

// A coordinator that has joined, with all that it has reported.
class Client {
 public:
  Client(const config::Config& config, const NodeName& name);

  void start();
  void propose(std::vector<replication::Proposal> proposals);
  // Proposes, and again after each Unanswered, until the shards have moved past the revisions
  // compared. Returns the newest lease of the first.
  replication::Lease settle(const std::vector<replication::Proposal>& proposals);
  // Writes the next epoch over the newest that this client knows.
  replication::Lease advance(ShardId shard);

  replication::Lease newest(ShardId shard) const;
  std::set<std::uint64_t> epochs_seen(ShardId shard) const;
  std::size_t unanswered() const;
  std::vector<NodeName> alive() const;
  std::optional<Error> lost() const;

  Joined joined;

 private:
  void on_event(const Event& event);

  mutable std::mutex mutex_;
  std::map<ShardId, std::map<replication::Revision, replication::Lease>> confirmed_;
  std::size_t unanswered_ = 0;
  bool retries_ = false;
  std::vector<NodeName> alive_;
  std::optional<Error> lost_;
  std::unique_ptr<Coordinator> coordinator_;
};

}  // namespace tenure::lease::fixture
