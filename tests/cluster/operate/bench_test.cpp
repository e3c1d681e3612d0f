// `tenure bench`. Nothing here asserts a speed.
#include "cli/bench/latencies.hpp"
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {

TEST_CASE("a histogram's quantiles are within a sixty-fourth") {
  cli::Latencies latencies;
  CHECK(latencies.quantile(0.5) == 0);
  for (std::uint64_t micros = 1; micros <= 100000; ++micros) latencies.add(micros);
  for (const double share : {0.001, 0.01, 0.5, 0.99}) {
    const auto found = static_cast<double>(latencies.quantile(share));
    CHECK(found >= 100000 * share);
    CHECK(found <= 100000 * share * 65 / 64);
  }
  CHECK(latencies.quantile(1) == 100000);
  CHECK(latencies.below(1024) == 1023);
  latencies.add(UINT64_MAX);
  CHECK(latencies.quantile(1) == latencies.most());
}

TEST_CASE("bench counts the commands that took effect and cleans up") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  const auto bench = [&](const Words& more) {
    Words words{"bench",    "--worlds", "2",          "--clients", "3",
                "--warmup", "0",        "--duration", "1500ms"};
    words.insert(words.end(), more.begin(), more.end());
    return with_config(cluster, words);
  };
  const auto worlds = [&] {
    return must(cluster.admin("a", "admin.worlds"))["worlds"].as<Array>();
  };

  const Value paced = json(output_of(bench({"--rate", "20", "--text", "--json"})));
  CHECK(paced["commands"].as<std::int64_t>() <= 31);
  CHECK(paced["errors"] == Value(Map{}));
  CHECK_THAT(failure_of(bench({"--command", "steal"})), Catch::Contains("unknown_command"));
  CHECK_THAT(failure_of(bench({"--game", "chess"})), Catch::Contains("unknown_game"));
  CHECK_THAT(failure_of(bench({"--input", "{"})), Catch::Contains("--input"));
  wait_until("the worlds are gone", [&] { return worlds().empty(); });

  const Value report = json(output_of(bench({"--in-flight", "5", "--keep", "--json"})));
  std::int64_t transfers = 0;
  for (const Value& world : worlds()) {
    const Map named{{"world", world["world"]}, {"spectate", true}};
    const Value reply =
        must(client::post(cluster.url("a"), {"ada", admin_token}, "world.get", named));
    transfers += reply["result"]["state"]["transfers"].as<std::int64_t>();
  }
  const auto accepted =
      report["commands"].as<std::int64_t>() - report["refused"].as<std::int64_t>();
  CHECK(transfers >= accepted);
  CHECK(transfers <= accepted + std::int64_t{2} * 3 * 5);
  std::int64_t in_bars = 0;
  for (const Value& bar : report["histogram"].as<Array>())
    in_bars += bar["count"].as<std::int64_t>();
  CHECK(report["commands"] == in_bars);
  CHECK_THAT(output_of(bench({})), Catch::Contains("commands a second"));
}

TEST_CASE("bench plays presence and the arena and makes idle worlds") {
  Cluster cluster({.nodes = 1});
  std::filesystem::copy(source_path("examples/arena"), cluster.folder().path() / "games" / "arena");
  cluster.start();
  const auto bench = [&](const Words& more) {
    Words words{"bench", "--json", "--warmup", "0", "--worlds", "2", "--duration", "1s"};
    words.insert(words.end(), more.begin(), more.end());
    return with_config(cluster, words);
  };
  // A machine may be too busy to show a frame within the run.
  const auto with_frames = [&](const Words& more) {
    Value report;
    wait_until("frames are counted", [&] {
      report = json(output_of(bench(more)));
      REQUIRE(report["errors"] == Value(Map{}));
      return report["frames_per_second"].number() > 0;
    });
    return report;
  };

  for (const char* form : {"--exact", "--hz=30"}) {
    const Value presence = with_frames({"--workload", "presence", form});
    CHECK(presence["moves_per_frame"].number() > 0);
    CHECK(presence["moves_per_frame"].number() <= 8);
  }
  const Value arena = with_frames({"--workload", "inputs"});
  CHECK(arena["ticks"].number() > 0);
  CHECK(arena["ticks_on_time"].number() > 0);
  CHECK(arena["ticks_on_time"].number() <= 1);

  CHECK_THAT(failure_of(bench({"--workload", "dance"})), Catch::Contains("--workload"));
  CHECK_THAT(failure_of(bench({"--clients", "0"})), Catch::Contains("--workload idle"));
  CHECK_THAT(failure_of(bench({"--hz", "5"})), Catch::Contains("--rate"));
  wait_until("the worlds are gone",
             [&] { return must(cluster.admin("a", "admin.worlds"))["worlds"] == Value(Array{}); });
  output_of(bench({"--workload", "idle", "--clients", "0", "--members", "3", "--keep"}));
  const Value idle = must(cluster.admin("a", "admin.worlds"))["worlds"];
  REQUIRE(idle.as<Array>().size() == 2);
  CHECK(idle[1]["member_count"] == 3);
}

}  // namespace tenure::testing
