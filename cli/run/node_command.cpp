#include "cli/run/node_command.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "actors/gateway/site/page_files.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/node.hpp"
#include "actors/startup_checks.hpp"
#include "cli/games/languages.hpp"
#include "cli/open_files.hpp"
#include "cli/run/game_watcher.hpp"
#include "cli/run/logging.hpp"
#include "cli/run/stop_signal.hpp"
#include "cluster-config/list_readers.hpp"
#include "cluster-config/origins.hpp"
#include "cluster-config/topology.hpp"
#include "storage/lease/managed_etcd.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

// A shutdown that a hung disk or a looping C++ game holds up ends by SIGALRM after this long.
constexpr unsigned shutdown_seconds = 20;

void log_script_line(std::string_view source, std::string_view text) {
  spdlog::info("{}: {}", source, text);
}

Result<game::Catalog> load_games(const config::Config& config) {
  return load_folder(config.cluster.games, actors::game_limits(config), log_script_line);
}

std::string list_games(const game::Catalog& games) {
  return games.ids().empty() ? "none" : fmt::format("{}", fmt::join(games.ids(), ", "));
}

Result<game::Catalog> check_all(const config::Config& config) {
  if (const Status usable = actors::check_node_config(config); !usable) return usable.error();
  if (config.etcd.managed) {
    if (const auto program = lease::find_etcd_program(config.etcd); !program)
      return program.error();
  }
  return load_games(config);
}

// A file of one node needs no name.
Result<NodeName> own_node_name(const config::Config& config, const std::string& given) {
  if (!given.empty()) return given;
  if (const char* variable = std::getenv("TENURE_NODE"); variable != nullptr && *variable != 0) {
    const Result<config::Node> node = config.node(variable);
    if (!node) return Error{Code::bad_request, "TENURE_NODE is wrong: " + node.error().message};
    return node->name;
  }
  if (!is_cluster(config)) return config.nodes.front().name;
  return Error{Code::bad_request,
               "the config has several nodes; say which this is, by --name or TENURE_NODE"};
}

// False if the node is told to stop first. A name that is wrong for longer than a resolver keeps an
// answer is taken for a mistake.
Result<bool> await_own_names(const config::Node& self, const StopSignal& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::string logged_cause;
  for (;;) {
    const Status known = actors::check_own_names(self);
    if (known) return true;
    if (std::chrono::steady_clock::now() > deadline) {
      return Error{Code::unavailable,
                   "this node's own name has not led to it in a minute: " + known.error().message};
    }
    if (std::exchange(logged_cause, known.error().message) != known.error().message) {
      spdlog::warn("waiting for this node's own name: {}", logged_cause);
    }
    if (stop.wait_for(Millis{250})) return false;
  }
}

Status join_and_serve(actors::Node& node, StopSignal& stop) {
  std::string logged_cause;
  for (Status joined = node.join(); !joined; joined = node.join()) {
    if (joined.error().code != Code::unavailable) return joined;
    if (std::exchange(logged_cause, joined.error().message) != joined.error().message) {
      spdlog::warn("waiting for etcd: {}", logged_cause);
    }
    if (stop.wait_for(Millis{100})) return stop.status();
  }
  stop.wait();
  if (stop.status()) {
    spdlog::info("stopping");
    node.drain();
  }
  return stop.status();
}

void log_page_links(const config::Config& config, const std::string& url) {
  for (const std::string& game : actors::PageFiles(config).playable_games()) {
    spdlog::info("play {1} at {0}/games/{1}/", url, game);
  }
  spdlog::info("the console is at {}/console/", url);
}

InitWatcher watch_inits(const config::Config& config, const config::Node& self) {
  const std::uint16_t port = self.gateway.port;
  return {self.data / "inits.json", actors::game_limits(config),
          port == DevOptions().port ? "" : fmt::format(" --port {}", port)};
}

Status serve(const config::Config& config, const NodeName& name, bool is_dev) {
  const Result<config::Node> self = config.node(name);
  if (!self) return self.error();
  start_logging(config, name);
  Result<game::Catalog> games = is_dev ? game::Catalog() : load_games(config);
  if (!games) return games.error();
  const auto load_code = any_loader(actors::game_limits(config), log_script_line);
  GameWatcher watcher(config.cluster.games, *games, load_code, watch_inits(config, *self));
  if (Status loaded = is_dev ? watcher.load_all() : Status(); !loaded) return loaded;
  const std::string game_ids = list_games(*games);
  allow_many_sockets();

  // A closed terminal should end `tenure dev`.
  StopSignal stop(is_dev ? StopSignal::Hangup::kills : StopSignal::Hangup::is_caught);
  const Result<bool> is_named = await_own_names(*self, stop);
  if (!is_named) return is_named.error();
  if (!*is_named) return {};
  Result<std::unique_ptr<actors::Node>> node = actors::Node::open(
      {config, name, *std::move(games), is_dev, [&stop](Error e) { stop.fail(std::move(e)); },
       [] { kill(getpid(), SIGTERM); }, load_code, is_dev});
  if (!node) return node.error();
  stop.on_hangup([&node] { (*node)->reload_certificate(); });
  const std::filesystem::path pid_file = self->data / "tenure.pid";
  std::ofstream(pid_file) << getpid() << '\n';
  const std::string url = config::Url{!config.gateway.cert_file.empty(), self->gateway}.to_string();
  spdlog::info("node {} is listening on {} (games: {}; data: {})", name, url, game_ids,
               self->data.string());
  if (is_dev) {
    log_page_links(config, url);
    watcher.start();
  }

  Status outcome = join_and_serve(**node, stop);
  alarm(shutdown_seconds);
  // The program's last line is plain text, which a reader of JSON lines may drop.
  if (!outcome && config.runtime.log_format == "json") spdlog::error("{}", outcome.error().message);
  std::error_code already_gone;
  std::filesystem::remove(pid_file, already_gone);
  return outcome;
}

}  // namespace

Status run_node(const std::filesystem::path& config, const std::string& name) {
  const Result<config::Config> loaded = config::load(config);
  if (!loaded) return loaded.error();
  const Result<NodeName> own = own_node_name(*loaded, name);
  if (!own) return own.error();
  return serve(*loaded, *own, false);
}

Status run_dev(const DevOptions& options) {
  config::Config config;
  config.cluster = {.name = "dev", .games = options.games, .copies = 1, .min_copies = 1};
  config.auth.mode = config::Auth::Mode::anonymous;
  config.auth.guests = true;
  for (const std::string& origin : options.allowed_origins) {
    if (!config::parse_origin(origin)) {
      return Error{Code::bad_request, "--allow-origin " + quote(origin) +
                                          " is no origin; write it as https://game.example.com"};
    }
  }
  config.gateway.allowed_origins = options.allowed_origins;
  for (const std::string& given : options.services) {
    const std::size_t sign = std::min(given.find('='), given.size());
    config::Service& service = config.services.emplace_back();
    if (!config::read::name(service.name)(given.substr(0, sign)) ||
        !config::read::web_url(service.url)(given.substr(std::min(sign + 1, given.size())))) {
      return Error{Code::bad_request,
                   "--service takes NAME=URL, as in shop=http://127.0.0.1:3000/shop"};
    }
    if (std::ranges::count(config.services, service.name, &config::Service::name) > 1)
      return Error{Code::bad_request, "--service names " + quote(service.name) + " twice"};
  }
  config.nodes.push_back(
      {.name = "dev", .gateway = {"127.0.0.1", options.port}, .data = options.data});
  return serve(config, "dev", true);
}

Status run_check(const std::filesystem::path& config) {
  const Result<config::Config> loaded = config::load(config);
  if (!loaded) return loaded.error();
  const Result<game::Catalog> games = check_all(*loaded);
  if (!games) return games.error();
  const config::Cluster& cluster = loaded->cluster;
  std::cout << fmt::format(
      "{} is valid\n  nodes:  {}\n  shards: {}\n  copies: {} (at least {})\n"
      "  games:  {}\n",
      config.string(), loaded->nodes.size(), cluster.shards, cluster.copies, cluster.min_copies,
      list_games(*games));
  if (loaded->auth.guests) std::cout << "  users:  " << config::guest_prefix << "*\n";
  for (const config::Provider& provider : loaded->auth.providers)
    std::cout << "  users:  " << provider.name << ":*\n";
  for (const config::Service& service : loaded->services) {
    std::cout << "  service: " << service.name << '\n';
    // It may be one that is deployed.
    for (const std::string& id : service.games) {
      if (std::ranges::count(games->ids(), id) == 0)
        std::cout << "    its game " << quote(id) << " is not in cluster.games\n";
    }
  }
  return {};
}

Status check_config(const config::Config& config) {
  const Result<game::Catalog> games = check_all(config);
  if (!games) return games.error();
  return {};
}

Command dev_command() {
  struct Given {
    std::string games = std::filesystem::is_directory("games") ? "games" : ".";
    std::int64_t port = DevOptions().port;
    std::string data = DevOptions().data;
    std::vector<std::string> origins;
    std::vector<std::string> services;
  };
  const auto given = std::make_shared<Given>();
  return {
      "dev",
      "Run one node for development, with no config file",
      R"(It listens on loopback only. Anyone may sign in as any user, and may use the admin
operations. Worlds are kept in the data directory from one run to the next. A game is
reloaded when one of its files is saved.

Example:
  tenure dev examples --port 7401)",
      {{"GAMES_DIR", &given->games, "DIR", "The folder of games (games if it exists, or else .)"},
       {"--port", &given->port, "N", "The gateway's port (7401)", false, 1, 65535},
       {"--data", &given->data, "DIR", "The data directory (.tenure)"},
       {"--service", &given->services, "NAME=URL",
        "A service that the rules may ask; may be repeated"},
       {"--allow-origin", &given->origins, "ORIGIN",
        "A web site whose pages may call it, besides those on localhost"}},
      [given] {
        return run_dev({given->games, static_cast<std::uint16_t>(given->port), given->data,
                        given->origins, given->services});
      }};
}

Command node_command() {
  const auto config = std::make_shared<std::string>();
  const auto name = std::make_shared<std::string>();
  return {"node",
          "Run one node of a cluster in the foreground",
          R"(A node that the cluster does not know yet joins it. SIGTERM or Ctrl-C hands the node's
shards to the others, and stops it. SIGHUP reloads the gateway's certificate.

Example:
  tenure node --config cluster.toml --name a)",
          {config_flag(*config),
           {"--name", name.get(), "NAME",
            "Which [[node]] of the file this is ($TENURE_NODE, or the only one)"}},
          [config, name] { return run_node(*config, *name); }};
}

Command check_command() {
  const auto config = std::make_shared<std::string>();
  return {
      "check",
      "Validate a config file and its games",
      R"(Starts nothing. Exits with 0, or with 1 and the file, line and cause of the first fault.

Example:
  tenure check --config cluster.toml)",
      {config_flag(*config)},
      [config] { return run_check(*config); }};
}

}  // namespace tenure::cli
