// Measures whether a command that touches one chunk costs more in a large world than in a small
// one. Each world is built on a node of its own, which is then restarted so that no chunk is in
// memory.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <fstream>

#include "tests/cluster/harness/bank.hpp"

namespace tenure::testing {
namespace {

constexpr const char* chunk_usage = R"(Usage: chunk_bench [--chunks N] [--commands N]

Runs commands that each change one chunk, in a world of 100 chunks and in one of --chunks (100000
by default), and reports the node's CPU time for a command, its rate and the node's memory.
--commands is the number in each of five rounds, 20000 by default. Both are from 100 to 10000000.
)";

constexpr const char* quarry_game = R"(return {
  id = "quarry",
  commands = {
    fill = function(world, user, input)
      for x = input.from, input.to do
        world.chunks[x .. ",0"] = { digs = 0, blocks = string.rep("stone ", 40) }
      end
    end,
    dig = function(world, user, input)
      local chunk = world.chunks[input]
      chunk.digs = chunk.digs + 1
    end,
  },
})";

constexpr unsigned small_world = 100;
constexpr unsigned bench_rounds = 5;

struct Cost {
  double cpu_micros = 0;
  double per_second = 0;
};

// Keeps 64 commands in flight.
void run_commands(client::Client& client, const std::string& command, unsigned count,
                  const std::function<Value(unsigned)>& input_of) {
  constexpr unsigned in_flight = 64;
  for (unsigned i = 0; i < count + in_flight; ++i) {
    if (i < count) {
      or_throw(client.send("world.command",
                           {{"world", "w"}, {"command", command}, {"input", input_of(i)}}));
    }
    if (i >= in_flight) or_throw(client::result_of(or_throw(client.receive(patience))));
  }
}

class Quarry {
 public:
  explicit Quarry(unsigned chunks) : chunks_(chunks) {
    cluster_.folder().write("games/quarry.lua", quarry_game);
    cluster_.start();
    open_world(cluster_, "w", {"ada"}, "quarry");
    constexpr unsigned batch = 100;
    client::Client builder = connect();
    run_commands(builder, "fill", (chunks + batch - 1) / batch, [&](unsigned i) {
      return Map{{"from", i * batch}, {"to", std::min(chunks, (i + 1) * batch) - 1}};
    });
    or_throw(builder.call("world.flush", {{"world", "w"}}, patience));
    cluster_.terminate("a");
    cluster_.start();
  }

  // Each command picks at random among `spread` chunks that lie evenly over the world.
  Cost dig(unsigned commands, unsigned spread) {
    client::Client client = connect();
    const double cpu_before = cpu_seconds();
    const auto start = std::chrono::steady_clock::now();
    run_commands(client, "dig", commands, [&](unsigned) {
      return std::to_string(random_() % spread * (chunks_ / spread)) + ",0";
    });
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    return {(cpu_seconds() - cpu_before) * 1e6 / commands, commands / took.count()};
  }

  double resident_mib() const {
    std::ifstream pages("/proc/" + std::to_string(cluster_.pid("a")) + "/statm");
    double total = 0;
    double resident = 0;
    pages >> total >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
  }

 private:
  client::Client connect() const { return cluster_.connect("a", "ada", client::Encoding::msgpack); }

  // Of all the node's threads.
  double cpu_seconds() const {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(cluster_.pid("a"), &clock) != 0 || clock_gettime(clock, &used) != 0) {
      throw std::runtime_error("the node's CPU time cannot be read");
    }
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
  }

  unsigned chunks_;
  Cluster cluster_{{.nodes = 1}};
  std::mt19937 random_{chunks_};
};

void compare_worlds(unsigned chunks, unsigned commands) {
  std::printf("%10s %10s %12s %8s %12s %10s\n", "CHUNKS", "IN USE", "CPU US/CMD", "RATIO",
              "COMMANDS/S", "NODE MIB");
  std::optional<double> baseline;
  const auto report = [&](Quarry& quarry, unsigned size, unsigned spread) {
    std::vector<Cost> costs(bench_rounds);
    for (Cost& cost : costs) cost = quarry.dig(commands, spread);
    std::ranges::sort(costs, {}, &Cost::cpu_micros);
    const Cost median = costs[bench_rounds / 2];
    const double base = baseline.value_or(median.cpu_micros);
    baseline = base;
    std::printf("%10u %10u %12.1f %8.2f %12.0f %10.1f\n", size, spread, median.cpu_micros,
                median.cpu_micros / base, median.per_second, quarry.resident_mib());
    std::fflush(stdout);
  };
  {
    Quarry small(small_world);
    report(small, small_world, small_world);
  }
  Quarry large(chunks);
  report(large, chunks, small_world);
  report(large, chunks, chunks);
}

int run_chunk_bench(const std::vector<std::string_view>& arguments) {
  std::map<std::string_view, unsigned> options{{"--chunks", 100000}, {"--commands", 20000}};
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const auto option = options.find(arguments[i]);
    const std::string_view digits = i + 1 < arguments.size() ? arguments[i + 1] : "0";
    unsigned number = 0;
    if (option == options.end() ||
        std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() ||
        number < small_world || number > 10000000) {
      const bool asked = arguments[i] == "--help";
      std::fputs(chunk_usage, asked ? stdout : stderr);
      return asked ? 0 : 2;
    }
    option->second = number;
  }
  compare_worlds(options["--chunks"], options["--commands"]);
  return 0;
}

}  // namespace
}  // namespace tenure::testing

int main(int argc, char** argv) {
  try {
    return tenure::testing::run_chunk_bench({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "chunk_bench: %s\n", error.what());
    return 1;
  }
}
