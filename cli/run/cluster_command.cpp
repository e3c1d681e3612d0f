#include "cli/run/cluster_command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <iostream>

#include "actors/gateway/site/page_files.hpp"
#include "cli/client/target.hpp"
#include "cli/run/node_command.hpp"
#include "cli/table.hpp"
#include "support/process/child.hpp"
#include "support/process/descriptor.hpp"
#include "support/process/own_files.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

using Clock = std::chrono::steady_clock;
using process::Descriptor;

constexpr Millis probe_interval{100};
constexpr Millis probe_timeout{500};
constexpr Millis reminder_interval{10000};
constexpr Millis stop_timeout{20000};
constexpr std::size_t longest_line = 64 * config::kib;

void say(const std::string& line) {
  std::cout << line << '\n' << std::flush;
}

struct Member {
  NodeName name;
  client::Url url;
  // As a person would type it.
  std::string command;
  process::Child child;
  Descriptor output;
  std::string partial_line;
  std::string last_line;
  bool ended = false;

  // Prints the whole lines that have arrived. False if there was nothing to read.
  bool relay() {
    std::array<char, 4096> bytes{};
    const ssize_t count = read(output.get(), bytes.data(), bytes.size());
    if (count == 0) output = Descriptor();
    for (ssize_t i = 0; i < count; ++i) {
      if (bytes[i] != '\n') partial_line += bytes[i];
      if (bytes[i] == '\n' || partial_line.size() == longest_line) end_line();
    }
    return count > 0;
  }

  void end_line() {
    if (partial_line.empty()) return;
    last_line = std::exchange(partial_line, {});
    say("[" + name + "] " + last_line);
  }

  bool is_ready() const {
    const auto reply = client::http_get(url, "/readyz", {}, probe_timeout);
    return reply && reply->status == 200;
  }
};

class Supervisor {
 public:
  Supervisor() {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&watched, number);
    // Children that end cannot be waited for if this was started with the signal ignored.
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, nullptr);
    signals_ = Descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  Status start(const config::Node& node, const client::Url& url,
               const std::filesystem::path& file) {
    std::array<int, 2> ends{};
    if (signals_.get() < 0 || pipe2(ends.data(), O_CLOEXEC) != 0) {
      return Error{Code::unavailable,
                   "cannot start the nodes: " + std::string(std::strerror(errno))};
    }
    Descriptor reader(ends[0]);
    const Descriptor writer(ends[1]);
    fcntl(reader.get(), F_SETFL, O_NONBLOCK);
    const std::vector<std::string> words{
        process::own_program(), "node", "--config", file, "--name", node.name};
    auto child =
        process::Child::start({.words = words, .output = writer.get(), .errors = writer.get()});
    if (!child) return child.error();
    std::string command;
    for (const std::string& word : words) command += " " + for_shell(word);
    members_.push_back({node.name, url, command, *std::move(child), std::move(reader)});
    return {};
  }

  Status supervise(const std::set<std::string>& games) {
    std::vector<Row> rows{{"NODE", "PID", "GATEWAY"}};
    for (const Member& member : members_) {
      rows.push_back({member.name, std::to_string(member.child.pid()), member.url.to_string()});
    }
    say(to_table(rows));
    if (Status started = await_ready(games); !started) return started;
    while (!take_stop_request()) {
      while (Member* member = next_ended()) {
        say("Node " + member->name + " " + member->child.exit()->describe() +
            ". To start it again:" + member->command);
      }
      if (all_ended()) return Error{Code::unavailable, "every node has stopped"};
      wait(Millis(-1));
    }
    return {};
  }

  // A second request to stop, or a node that takes too long, is met with SIGKILL.
  void stop() {
    stop_requested_ = false;
    for (Member& member : members_) {
      member.child.signal(SIGTERM);
      member.child.signal(SIGCONT);
    }
    const auto deadline = Clock::now() + stop_timeout;
    while (!all_ended() && !take_stop_request() && Clock::now() < deadline) {
      if (next_ended() == nullptr) wait(probe_interval);
    }
    members_.clear();
  }

 private:
  Status await_ready(const std::set<std::string>& games) {
    auto reminder = Clock::now() + reminder_interval;
    for (auto probe = Clock::now(); !stop_requested_; wait(probe_interval)) {
      if (Member* member = next_ended()) return start_failure(*member);
      if (Clock::now() < probe) continue;
      const auto late = std::ranges::find_if_not(members_, &Member::is_ready);
      if (late == members_.end()) {
        for (const std::string& game : games) {
          std::cout << "Play " << game << " at " << members_.front().url.to_string() << "/games/"
                    << game << "/\n";
        }
        say("All nodes are ready. Ctrl-C stops them.");
        break;
      }
      probe = Clock::now() + probe_interval;
      if (probe < reminder) continue;
      say("Still waiting for node " + late->name + " to be ready.");
      reminder = probe + reminder_interval;
    }
    return {};
  }

  static Error start_failure(Member& member) {
    constexpr std::string_view prefix = "tenure: ";
    const std::string cause = member.last_line.starts_with(prefix)
                                  ? member.last_line.substr(prefix.size())
                                  : "it " + member.child.exit()->describe();
    return {Code::unavailable, "node " + quote(member.name) + " did not start: " + cause};
  }

  // Until there is output or a signal. A negative limit is none.
  void wait(Millis limit) {
    std::vector<pollfd> watched{{signals_.get(), POLLIN}};
    for (const Member& member : members_) watched.push_back({member.output.get(), POLLIN});
    poll(watched.data(), watched.size(), static_cast<int>(limit.count()));
    for (Member& member : members_) member.relay();
    for (signalfd_siginfo caught{}; read(signals_.get(), &caught, sizeof caught) > 0;) {
      if (caught.ssi_signo != SIGCHLD) stop_requested_ = true;
    }
  }

  bool take_stop_request() { return std::exchange(stop_requested_, false); }
  bool all_ended() const { return std::ranges::all_of(members_, &Member::ended); }

  // Gives each node that has ended once, after printing the last of its output.
  Member* next_ended() {
    for (Member& member : members_) {
      if (member.ended || !member.child.exit()) continue;
      while (member.relay()) {
      }
      member.end_line();
      member.ended = true;
      return &member;
    }
    return nullptr;
  }

  Descriptor signals_;
  std::vector<Member> members_;
  bool stop_requested_ = false;
};

// Another cluster on the same ports would answer for these nodes, and hide their failure.
Status check_not_running(const config::Config& config) {
  for (const config::Node& node : config.nodes) {
    if (!client::http_get(gateway_url(config, node), "/healthz", {}, probe_timeout)) continue;
    return Error{Code::unavailable,
                 "node " + quote(node.name) + " cannot have " + node.gateway.to_string() +
                     ": a server answers there already; stop it, or change the port"};
  }
  return {};
}

}  // namespace

Status run_cluster(const std::filesystem::path& config) {
  const auto settings = config::load(config);
  if (!settings) return settings.error();
  Status status = check_config(*settings);
  if (status) status = check_not_running(*settings);
  if (!status) return status;

  Supervisor supervisor;
  for (const config::Node& node : settings->nodes) {
    if (status) status = supervisor.start(node, gateway_url(*settings, node), config);
  }
  if (status) status = supervisor.supervise(actors::PageFiles(*settings).playable_games());
  supervisor.stop();
  return status;
}

Command cluster_command() {
  const auto config = std::make_shared<std::string>();
  return {"cluster",
          "Run every node of a config file on this machine",
          R"(Each node is a child process, whose id is printed and kept in tenure.pid in its data
directory. A node that dies is not restarted, so you can watch the others take over.
SIGTERM or Ctrl-C stops them all.

Example:
  tenure cluster --config cluster-config/three-nodes.toml)",
          {config_flag(*config)},
          [config] { return run_cluster(*config); }};
}

}  // namespace tenure::cli
