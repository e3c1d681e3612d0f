#include "storage/lease/managed_etcd.hpp"

#include <spdlog/spdlog.h>
#include <condition_variable>
#include <sstream>

#include "storage/lease/etcd_keys.hpp"
#include "storage/lease/managed/admission.hpp"
#include "storage/lease/managed/member_log.hpp"
#include "storage/lease/managed/peer_upgrade.hpp"
#include "storage/lease/managed/ports.hpp"
#include "support/process/child.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

namespace fs = std::filesystem;

// For the member of a node that was just killed to let go of its ports.
constexpr Millis port_wait{2000};
constexpr Millis port_poll{20};
constexpr Millis child_poll{200};
// Enough for an etcd leader to hand over. One whose peers are stopping too would wait for seconds.
constexpr Millis stop_grace{300};
constexpr Millis start_wait{2000};
constexpr Millis least_backoff{100};
constexpr Millis most_backoff{5000};

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

Status check_port(std::string_view key, const config::Address& address, Clock::time_point until) {
  for (;;) {
    const Result<process::Descriptor> trial = listen_on(address);
    if (trial) return {};
    const bool busy = trial.error().code == Code::unavailable;
    if (!busy || Clock::now() >= until) {
      return Error{Code::bad_request,
                   "cannot listen on " + std::string(key) + " " + address.to_string() + ": " +
                       trial.error().message +
                       (busy ? "; stop the program that has that port, or choose another"
                             : "; use an address of this host")};
    }
    std::this_thread::sleep_for(port_poll);
  }
}

// etcd's own test. A folder that cannot be read counts as data, so nothing is replaced in doubt.
bool has_data(const fs::path& folder) {
  std::error_code failure;
  fs::directory_iterator file(folder / "member" / "wal", failure);
  for (; !failure && file != fs::directory_iterator(); file.increment(failure)) {
    if (file->path().extension() == ".wal") return true;
  }
  return failure && failure != std::errc::no_such_file_or_directory;
}

// What etcd says as it exits when the others have removed it, or know that it once had more of the
// log. Both happen when its folder is an old copy, and both prove that the others have the data.
bool shows_outdated_data(std::string_view output) {
  return output.find("permanently removed from the cluster") != std::string_view::npos ||
         output.find("is out of range [lastIndex") != std::string_view::npos;
}

class Supervisor final : public ManagedEtcd {
 public:
  Supervisor(config::Config config, config::Node node, std::vector<NodeName> lost, fs::path program,
             MemberLog log)
      : config_(std::move(config)),
        node_(std::move(node)),
        lost_(std::move(lost)),
        program_(std::move(program)),
        environment_(member_environment()),
        log_(std::move(log)),
        loop_(etcd_tls(config_, node_)),
        thread_([this] { supervise(); }) {}

  ~Supervisor() override { loop_.stop(); }

  int pid() const override { return pid_; }

  Status await_start() const override {
    std::unique_lock lock(mutex_);
    if (started_.wait_for(lock, start_wait, [&] { return obstacle_.empty(); })) return {};
    return Error{Code::unavailable, "this node's etcd member " + obstacle_};
  }

 private:
  void supervise() {
    Millis backoff = least_backoff;
    while (!loop_.stopped()) {
      const std::optional<Bootstrap> bootstrap = prepare();
      if (!bootstrap) return;
      const Clock::time_point began = Clock::now();
      const std::optional<std::string> ending = run_member(*bootstrap);
      if (std::exchange(is_replaced_, false)) set_data_aside();
      if (!ending) continue;
      if (Clock::now() - began > most_backoff) backoff = least_backoff;
      spdlog::warn("this node's etcd member {}, and starts again in {} ms; its output is in {}",
                   *ending, backoff.count(), log_.path().string());
      if (shows_outdated_data(log_.since_mark())) set_data_aside();
      loop_.pause(backoff);
      backoff = std::min(2 * backoff, most_backoff);
    }
  }

  // Nothing if the loop is stopped first.
  std::optional<Bootstrap> prepare() {
    if (!has_data(member_folder(node_))) {
      set_obstacle("has no data yet, and waits for the others");
      return await_admission(loop_, config_, node_, lost_);
    }
    Bootstrap bootstrap = founding(config_);
    // No member was ever founded without TLS off loopback.
    bootstrap.plain_peer = node_.etcd_peer->is_loopback() && has_plain_peer_url(node_);
    return bootstrap;
  }

  // How it ended, or nothing if it was stopped, for good or to be started with TLS.
  std::optional<std::string> run_member(const Bootstrap& bootstrap) {
    if (!bootstrap.plain_peer) {
      if (const Status noted = note_secure_peer_url(node_); !noted) {
        set_obstacle(noted.error().message);
        return noted.error().message;
      }
      set_obstacle({});
    }
    log_.trim();
    log_.mark();
    Result<process::Child> child =
        process::Child::start({.words = member_command(program_, config_, node_, bootstrap),
                               .output = log_.descriptor(),
                               .errors = log_.descriptor(),
                               .inherits_nothing = true,
                               .environment = environment_,
                               .grace = stop_grace});
    if (!child) return "is not running (" + child.error().message + ")";
    pid_ = child->pid();
    while (!loop_.stopped() && !child->exit() && !(bootstrap.plain_peer && move_to_tls())) {
      log_.trim();
      loop_.pause(child_poll);
    }
    pid_ = 0;
    if (loop_.stopped() || !child->exit()) return std::nullopt;
    return child->exit()->describe();
  }

  // True once the member has run long enough with a plain port.
  bool move_to_tls() {
    Status moved = upgrade_peer_url(loop_, config_, node_);
    is_replaced_ = !moved && moved.error().code == Code::corrupt;
    if (is_replaced_) return true;
    if (moved) moved = note_secure_peer_url(node_);
    if (moved) {
      spdlog::info("this node's etcd member has moved to TLS");
    } else {
      spdlog::debug("the move to TLS waits: {}", moved.error().message);
      set_obstacle("is moving to TLS, which needs a majority of the members running");
    }
    return moved.ok();
  }

  void set_obstacle(std::string obstacle) {
    const std::scoped_lock lock(mutex_);
    obstacle_ = std::move(obstacle);
    started_.notify_all();
  }

  void set_data_aside() {
    const fs::path aside = outdated_member_folder(node_);
    std::error_code failure;
    fs::remove_all(aside, failure);
    fs::rename(member_folder(node_), aside, failure);
    spdlog::warn("the data of this node's etcd member is outdated; moving it to {}: {}",
                 aside.string(), failure ? failure.message() : "done");
  }

  config::Config config_;
  config::Node node_;
  std::vector<NodeName> lost_;
  fs::path program_;
  std::vector<std::string> environment_;
  MemberLog log_;
  EtcdLoop loop_;
  std::atomic<int> pid_ = 0;
  bool is_replaced_ = false;
  mutable std::mutex mutex_;
  mutable std::condition_variable started_;
  // What keeps the member from being started with TLS. Empty once it has been.
  std::string obstacle_ = "is starting";
  // The member dies with this thread. Last, so that it ends before what it uses is destroyed.
  std::jthread thread_;
};

}  // namespace

Result<fs::path> find_etcd_program(const config::Etcd& etcd) {
  if (etcd.program.find('/') == std::string::npos) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
      const fs::path file = fs::path(folder) / etcd.program;
      if (is_program(file)) return fs::absolute(file);
    }
  } else if (is_program(etcd.program)) {
    return fs::absolute(etcd.program);
  }
  return Error{Code::bad_request,
               "a managed etcd needs the program " + quote(etcd.program) +
                   R"(, which was not found; run `apt-get install etcd-server`, or set "program" )"
                   "under [etcd]"};
}

Result<std::unique_ptr<ManagedEtcd>> ManagedEtcd::start(const config::Config& config,
                                                        const config::Node& node,
                                                        const std::vector<NodeName>& lost) {
  if (!config.etcd.managed || !node.etcd_client || !node.etcd_peer) {
    if (Status provided = provide_etcd_keys(config, node); !provided) return provided.error();
    return nullptr;
  }
  Result<fs::path> program = find_etcd_program(config.etcd);
  if (!program) return program.error();
  const Clock::time_point until = Clock::now() + port_wait;
  if (Status free = check_port("etcd_client", *node.etcd_client, until); !free) return free.error();
  if (Status free = check_port("etcd_peer", *node.etcd_peer, until); !free) return free.error();
  if (Status provided = provide_etcd_keys(config, node); !provided) return provided.error();
  Result<MemberLog> log = MemberLog::open(node.data / "etcd.log");
  if (!log) return log.error();
  return std::make_unique<Supervisor>(config, node, lost, *std::move(program), *std::move(log));
}

}  // namespace tenure::lease
