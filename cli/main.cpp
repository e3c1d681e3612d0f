// The command line: it reads the flags, runs one subcommand, and prints a failure as one line.
#include <CLI/CLI.hpp>

#include "cli/call_command.hpp"
#include "cli/cluster_command.hpp"
#include "cli/node_command.hpp"
#include "cli/token_command.hpp"
#include "cli/watch_command.hpp"

namespace tenure::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

int report(std::string message, int exit_code) {
  std::ranges::replace_if(message, [](unsigned char letter) { return letter < ' '; }, ' ');
  std::cerr << "tenure: " + message + "\n";
  return exit_code;
}

class Program {
 public:
  Program() {
    app_.set_version_flag("--version", "tenure " TENURE_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer(R"(Example:
  tenure dev examples
  tenure call world.create '{"game": "bank", "world": "w1"}'

`tenure SUBCOMMAND --help` describes each one.)");
    add_dev();
    add_node();
    add_cluster();
    add_check();
    add_call();
    add_watch();
    add_status();
    add_token();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      const auto chosen = app_.get_subcommands();
      const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + " ";
      return report(error.what() + ("; see `tenure " + name + "--help`"), exit_usage);
    }
    if (app_.get_subcommands().empty()) {
      std::cout << app_.help();
      return exit_usage;
    }
    const Status status = actions_.at(app_.get_subcommands().front())();
    if (!status) return report(status.error().message, exit_failure);
    return std::cout.flush() ? 0 : report("cannot write to standard output", exit_failure);
  }

 private:
  CLI::App& add(const std::string& name, const std::string& summary, const std::string& details,
                std::function<Status()> action) {
    CLI::App* command = app_.add_subcommand(name, summary);
    command->footer(details);
    actions_[command] = std::move(action);
    return *command;
  }

  void require_config(CLI::App& command) {
    command.add_option("--config", config_, "The cluster's config file")
        ->type_name("FILE")
        ->required();
  }

  void add_target_flags(CLI::App& command,
                        const std::string& json = "Print the whole reply as one line of JSON") {
    TargetFlags& flags = call_.target;
    command.add_option("--url", flags.url, "The gateway ($TENURE_URL, or http://127.0.0.1:7401)")
        ->type_name("URL");
    command.add_option("--user", flags.user, "The user to act as ($TENURE_USER, or dev)")
        ->type_name("ID");
    command.add_option("--token", flags.token, "A JWT, or the admin token ($TENURE_TOKEN)")
        ->type_name("TOKEN");
    command
        .add_option("--config", flags.config, "Take the gateways and admin token from this file")
        ->type_name("FILE");
    command.add_flag("--json", call_.json, json);
  }

  void add_dev() {
    CLI::App& command =
        add("dev", "Run one node for development, with no config file",
            R"(It listens on loopback only. Anyone may sign in as any user, and may use the admin
operations. Worlds are kept in the data directory from one run to the next.

Example:
  tenure dev examples --port 7401)",
            [this] { return run_dev(dev_); });
    std::error_code absent;
    dev_.games = std::filesystem::is_directory("games", absent) ? "games" : ".";
    command
        .add_option_function<std::string>(
            "GAMES_DIR", [this](const std::string& path) { dev_.games = path; },
            "The folder of games (games if it exists, or else .)")
        ->type_name("DIR");
    command.add_option("--port", dev_.port, "The gateway's port (7401)")
        ->check(CLI::Range(1, 65535).description(""))
        ->type_name("N");
    command
        .add_option_function<std::string>(
            "--data", [this](const std::string& path) { dev_.data = path; },
            "The data directory (.tenure)")
        ->type_name("DIR");
  }

  void add_node() {
    CLI::App& command =
        add("node", "Run one node of a cluster in the foreground",
            R"(Every node of a cluster is given the same file. SIGTERM or Ctrl-C hands the node's
shards to the others, and stops it.

Example:
  tenure node --config cluster.toml --name a)",
            [this] { return run_node(config_, name_); });
    require_config(command);
    command.add_option("--name", name_, "Which [[node]] of the file this is")
        ->type_name("NAME")
        ->required();
  }

  void add_cluster() {
    require_config(
        add("cluster", "Run every node of a config file on this machine",
            R"(Each node is a child process, whose id is printed and kept in tenure.pid in its data
directory. A node that dies is not restarted, so you can watch the others take over.
SIGTERM or Ctrl-C stops them all.

Example:
  tenure cluster --config cluster-config/three-nodes.toml)",
            [this] { return run_cluster(config_); }));
  }

  void add_check() {
    require_config(add(
        "check", "Validate a config file and its games",
        R"(Starts nothing. Exits with 0, or with 1 and the file, line and cause of the first fault.

Example:
  tenure check --config cluster.toml)",
        [this] { return run_check(config_); }));
  }

  void add_call() {
    CLI::App& command = add("call", "Send one operation to a gateway, and print its result",
                            R"(An error reply exits with 1, and prints its code, reason and message.

Example:
  tenure call world.create '{"game": "bank", "world": "w1"}'
  tenure call world.join '{"game": "bank", "world": "w1"}' --user ada
  echo '{"world": "w1"}' | tenure call world.get - --user ada)",
                            [this] { return run_call(call_, op_, fields_); });
    command.add_option("OP", op_, "The operation, such as world.get")->required();
    command.add_option("JSON", fields_, "Its fields as a JSON object, or - for standard input");
    add_target_flags(command);
  }

  void add_watch() {
    CLI::App& command =
        add("watch", "Subscribe to a world, and print each push",
            R"(With no choice of what to watch, it is --state. The user must have joined the world.
It runs until Ctrl-C or --count. An error, or a subscription that is closed, exits with 1.

Example:
  tenure watch w1 --user ada
  tenure watch w1 --user ada --state --presence --chat general --json)",
            [this] { return run_watch(call_, watch_); });
    command.add_option("WORLD", watch_.world, "The world's id")->required();
    command.add_flag("--state", watch_.state, "Watch the user's view of the world");
    command.add_flag("--meta", watch_.meta, "Watch its status and member count");
    command.add_flag("--presence", watch_.presence, "Watch who is present, and their poses");
    command.add_option("--chat", watch_.channels, "Watch a chat channel; may be repeated")
        ->allow_extra_args(false)
        ->type_name("CHANNEL");
    command.add_option("--feed", watch_.actions, "Watch an action's feed; may be repeated")
        ->allow_extra_args(false)
        ->type_name("ACTION");
    command.add_option("--chunks", watch_.chunks, "Watch chunks, with spaces between their keys")
        ->type_name("KEYS");
    command.add_option("--count", watch_.count, "Exit with 0 after this many pushes")
        ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
        ->type_name("N");
    add_target_flags(command, "Print each push as one line of JSON");
  }

  void add_token() {
    CLI::App& command =
        add("token", "Print a JWT that signs a user in",
            R"(It is signed with the file's hmac_secret, or with the private half of its public_key,
and carries its issuer and audience. No node need be running.

Example:
  tenure token --config cluster.toml --user ada --expires 15m)",
            [this] { return run_token(config_, token_); });
    require_config(command);
    command.add_option("--user", token_.user, "The user's id")->type_name("ID")->required();
    command.add_option("--expires", token_.expires, "How long it lasts, such as 90s or 24h (1h)")
        ->type_name("DURATION");
    command.add_option("--private-key", token_.private_key, "Sign with this PEM key")
        ->type_name("FILE");
  }

  void add_status() {
    add_target_flags(add(
        "status", "Show a cluster's nodes and shards",
        R"(OWNS counts the shards whose lease a node has, and HOLDS those of which it has a copy.
Outside `tenure dev` this needs the admin token.

Example:
  tenure status --config cluster.toml)",
        [this] { return run_status(call_); }));
  }

  CLI::App app_{"Tenure: a multiplayer game server that loses no state a player has seen",
                "tenure"};
  std::map<const CLI::App*, std::function<Status()>> actions_;
  std::string config_;
  std::string name_;
  std::string op_;
  std::string fields_ = "{}";
  DevOptions dev_;
  CallOptions call_;
  WatchOptions watch_;
  TokenOptions token_;
};

}  // namespace
}  // namespace tenure::cli

int main(int argc, char** argv) {
  try {
    return tenure::cli::Program().run(argc, argv);
  } catch (const std::exception& error) {
    return tenure::cli::report(error.what(), tenure::cli::exit_failure);
  }
}
