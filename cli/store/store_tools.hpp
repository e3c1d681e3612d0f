// What the commands of cli/store/store_commands.hpp share.
#pragma once

#include <chrono>
#include <set>

#include "cli/client/target.hpp"
#include "cli/command.hpp"
#include "storage/backup/backup_file.hpp"

namespace tenure::cli {

// A command's `own` flags, and then those that choose a gateway and give the admin token.
std::vector<Flag> with_admin_flags(std::vector<Flag> own, TargetFlags& target);

// Runs `attempt`, numbered from 0, again while it fails for a cause that can pass, such as a
// failover: 8 times over about 20 seconds at most. Says why on standard error.
Status with_retries(const std::function<Status(int attempt)>& attempt);

// State that nodes have pinned: the result of admin.pin.cluster or admin.pin.shard. It is kept
// alive while pages are read, and dropped with this object.
class Pinned {
 public:
  Pinned(Target target, Value result);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

  // Each is {node, shard, epoch, index}.
  const Array& copies() const { return result_["copies"].as<Array>(); }
  std::set<std::string> nodes() const;
  // `verb` is "read" or "digest". `from` is null, or the `next` of the page before.
  Result<Value> page(const std::string& verb, Map copy, const Value& from);

 private:
  void tell_nodes(const std::string& verb) const;

  Target target_;
  Value result_;
  std::chrono::steady_clock::time_point kept_at_ = std::chrono::steady_clock::now();
};

// Bytes, which JSON carries as base64.
std::string bytes_of(const Value& field);
std::string megabytes(std::uint64_t bytes);
std::string utc_time(Timestamp time);

// Lines on standard error, one every two seconds at most, and none for a short task.
class ProgressLines {
 public:
  void show(const std::string& line);

 private:
  std::chrono::steady_clock::time_point shown_at_ = std::chrono::steady_clock::now();
};

// Reads the rest of the file, passing its rows to `take` if there is one. `doing` starts the
// progress. Gives the actors that were damaged when the backup was taken.
Result<std::set<storage::ActorKey>> read_backup(
    storage::BackupReader& reader, const std::string& doing,
    const std::function<void(std::vector<storage::StateRow>)>& take = {});
// `the world "w1", the world "w2" and 3 more`.
std::string describe_actors(const std::set<storage::ActorKey>& actors);
std::string describe_backup(const storage::BackupHeader& header);

}  // namespace tenure::cli
