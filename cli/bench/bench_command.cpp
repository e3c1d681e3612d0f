#include "cli/bench/bench_command.hpp"

#include <spdlog/fmt/fmt.h>
#include <iostream>

#include "cli/bench/report.hpp"
#include "cli/client/call_command.hpp"
#include "cli/open_files.hpp"
#include "cluster-config/notation.hpp"
#include "wire/json.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

constexpr std::int64_t most_bench_clients = 100000;
constexpr std::int64_t most_bench_worlds = 1000000;

struct BenchFlags {
  CallOptions call;
  std::string workload = "commands";
  std::int64_t worlds = 64;
  std::int64_t clients = 4;
  std::int64_t members = 0;
  std::int64_t history = 0;
  std::int64_t in_flight = 1;
  std::int64_t rate = 0;
  std::int64_t hz = 0;
  std::int64_t area = 100;
  std::string duration = "8s";
  std::string warmup = "2s";
  std::string game;
  std::string command = "transfer";
  std::string input;
  bool text = false;
  bool exact = false;
  bool keep = false;
};

Result<Millis> bench_duration(const char* flag, const std::string& text, Millis least) {
  const std::optional<Millis> given = config::parse_duration(text);
  if (given && *given >= least && *given <= std::chrono::hours(24)) return *given;
  return config::invalid(std::string(flag) + " is " + quote(text) + "; give a duration from " +
                         config::format_duration(least) + " to 24h, such as 30s");
}

Result<LoadPlan::Kind> bench_kind(const BenchFlags& flags) {
  constexpr auto names =
      std::to_array<std::string_view>({"commands", "presence", "inputs", "idle"});
  const auto* name = std::ranges::find(names, flags.workload);
  if (name == names.end()) {
    return config::invalid("--workload is " + quote(flags.workload) +
                           "; give commands, presence, inputs or idle");
  }
  const auto kind = static_cast<LoadPlan::Kind>(name - names.begin());
  const bool is_live = kind == LoadPlan::Kind::presence || kind == LoadPlan::Kind::inputs;
  if (flags.clients == 0 && kind != LoadPlan::Kind::idle) {
    return config::invalid("--clients may be 0 only with --workload idle");
  }
  if (kind != LoadPlan::Kind::commands && (flags.rate > 0 || flags.history > 0 || flags.text)) {
    return config::invalid("--rate, --history and --text go only with --workload commands");
  }
  if (kind != LoadPlan::Kind::commands && (flags.in_flight > 1 || flags.command != "transfer")) {
    return config::invalid("--in-flight and --command go only with --workload commands");
  }
  if (kind != LoadPlan::Kind::presence && (flags.exact || flags.area != BenchFlags().area)) {
    return config::invalid("--area and --exact go only with --workload presence");
  }
  if (!flags.input.empty() && kind != LoadPlan::Kind::commands && kind != LoadPlan::Kind::inputs) {
    return config::invalid("--input goes only with --workload commands or inputs");
  }
  if (flags.hz > 0 && !is_live) {
    return config::invalid("--hz goes only with --workload presence or inputs; use --rate");
  }
  return kind;
}

double bench_rate(const BenchFlags& flags, LoadPlan::Kind kind) {
  const std::int64_t usual_hz =
      kind == LoadPlan::Kind::presence ? 20 : (kind == LoadPlan::Kind::inputs ? 60 : 0);
  const std::int64_t hz = flags.hz > 0 ? flags.hz : usual_hz;
  return static_cast<double>(hz > 0 ? hz * flags.worlds * flags.clients : flags.rate);
}

Result<LoadPlan> plan_of(const BenchFlags& flags, const Target& target) {
  const Result<Millis> duration = bench_duration("--duration", flags.duration, Millis{100});
  const Result<Millis> warmup = bench_duration("--warmup", flags.warmup, Millis{0});
  if (!duration || !warmup) return duration ? warmup.error() : duration.error();
  if (flags.worlds * flags.clients > most_bench_clients) {
    return config::invalid("--worlds times --clients may be " + std::to_string(most_bench_clients));
  }
  const Result<LoadPlan::Kind> kind = bench_kind(flags);
  if (!kind) return kind.error();
  const char* usual_game = *kind == LoadPlan::Kind::inputs ? "arena" : "bank";
  LoadPlan plan{.kind = *kind,
                .gateways = {target.url},
                .admin_token = target.identity.token,
                .clients_per_world = static_cast<std::size_t>(flags.clients),
                .members = static_cast<std::size_t>(flags.members),
                .history = static_cast<std::size_t>(flags.history),
                .in_flight = static_cast<std::size_t>(flags.in_flight),
                .rate = bench_rate(flags, *kind),
                .game = flags.game.empty() ? usual_game : flags.game,
                .command = flags.command,
                .area = static_cast<double>(flags.area),
                .exact_poses = flags.exact,
                .binary = !flags.text,
                .warmup = *warmup,
                .duration = *duration};
  if (!flags.input.empty() || flags.command != "transfer") {
    Result<Value> input = from_json(flags.input.empty() ? "{}" : flags.input);
    if (!input) return config::invalid("--input is not JSON: " + input.error().message);
    plan.input = *std::move(input);
  }
  const std::string run = "bench-" + to_hex(random_bits()) + "-";
  for (std::int64_t world = 0; world < flags.worlds; ++world)
    plan.worlds.push_back(run + std::to_string(world));
  const TargetFlags& given = flags.call.target;
  if (given.config.empty() || !given.url.empty()) return plan;
  const Result<config::Config> config = config::load(given.config);
  if (!config) return config.error();
  plan.gateways.clear();
  for (const config::Node& node : config->nodes) {
    plan.gateways.push_back(gateway_url(*config, node));
    plan.gateways.back().ca_file = target.url.ca_file;
  }
  return plan;
}

void delete_bench_worlds(const LoadPlan& plan, const Target& target) {
  for (const std::string& world : plan.worlds) {
    const Result<Value> reply =
        client::post(target.url, target.identity, "admin.delete", {{"world", world}});
    const Result<Value> deleted = reply ? client::result_of(*reply) : reply;
    if (deleted || deleted.error().code == Code::world_not_found) continue;
    std::cerr << "The worlds from " + quote(world) +
                     " on were not deleted: " + explain(deleted.error(), target).message + "\n";
    return;
  }
}

Status run_bench(const BenchFlags& flags) {
  const Result<Target> target = choose_target(flags.call.target);
  if (!target) return target.error();
  const Result<LoadPlan> plan = plan_of(flags, *target);
  if (!plan) return plan.error();
  allow_many_sockets();
  std::int64_t seconds = 0;
  const auto on_setup = [](std::string_view stage, std::size_t done, std::size_t of) {
    std::cerr << fmt::format("{}: {} of {}\n", stage, done, of);
  };
  const auto on_second = [&](const LoadTally& second) {
    const bool warms = Millis(1000 * ++seconds) <= plan->warmup;
    std::cerr << fmt::format("{:5} s {}{}\n", seconds, second_in_words(*plan, second),
                             warms ? " (warming up)" : "");
  };
  const Result<LoadTally> tally = run_load(*plan, {on_setup, on_second});
  if (tally) {
    std::cout << (flags.call.json ? to_json(report_of(*plan, *tally)) + '\n'
                                  : report_in_words(*plan, *tally))
              << std::flush;
  }
  if (!flags.keep && (tally || tally.error().code != Code::unavailable))
    delete_bench_worlds(*plan, *target);
  return tally ? Status() : explain(tally.error(), *target);
}

}  // namespace

Command bench_command() {
  const auto flags = std::make_shared<BenchFlags>();
  return {
      "bench", "Put a load on a cluster, and print its rate and latencies",
      R"(It makes private worlds, and joins clients to them over WebSockets. With --config the clients
are spread over all gateways. Unless sign-in is anonymous, it needs the admin token, as does the
workload `inputs`. The workloads:

  commands   each client sends one command again and again: by default a transfer of the bank
  presence   each subscribes to presence, and moves towards random points
  inputs     each subscribes to its world, and sends inputs: by default those of the arena
  idle       they only stay connected

Example:
  tenure bench --worlds 1 --clients 64 --in-flight 40
  tenure bench --config cluster.toml --rate 5000 --duration 1m --json
  tenure bench --workload presence --worlds 1 --clients 100)",
      with_call_flags(
          {{"--workload", &flags->workload, "NAME", "What the clients do (commands)"},
           {"--worlds", &flags->worlds, "N", "How many worlds (64)", false, 1, most_bench_worlds},
           {"--clients", &flags->clients, "N", "In each world (4)", false, 0, 4096},
           {"--members", &flags->members, "N",
            "Further members of each world, who send nothing (0)", false, 0, 4096},
           {"--history", &flags->history, "N", "Commands to run in each world first (0)", false, 0,
            100'000'000},
           {"--in-flight", &flags->in_flight, "N", "The most unanswered commands of a client (1)",
            false, 1, 65536},
           {"--rate", &flags->rate, "N", "Commands a second in all (as many as are answered)",
            false, 1, 100'000'000},
           {"--hz", &flags->hz, "N", "A client's poses (20) or inputs (60) a second", false, 1,
            1000},
           {"--area", &flags->area, "N", "The side of the square that poses are in (100)", false, 1,
            1'000'000},
           {"--exact", &flags->exact, "", "Ask for exact poses, not packed ones"},
           {"--duration", &flags->duration, "DURATION", "How long to measure (8s)"},
           {"--warmup", &flags->warmup, "DURATION", "How long to run before that (2s)"},
           {"--game", &flags->game, "ID", "The game (bank, or arena for inputs)"},
           {"--command", &flags->command, "NAME", "The command (transfer)"},
           {"--input", &flags->input, "JSON", "Its input"},
           {"--text", &flags->text, "", "Send JSON, not MessagePack"},
           {"--keep", &flags->keep, "", "Do not delete the worlds afterwards"}},
          flags->call, "Print the figures as one line of JSON"),
      [flags] { return run_bench(*flags); }};
}

}  // namespace tenure::cli
