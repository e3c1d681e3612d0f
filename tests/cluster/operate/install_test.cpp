// What `cmake --install` gives, used from outside the checkout.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

// The first block of that language on a page of the docs.
std::string code_block_of(const std::filesystem::path& page, const std::string& language) {
  const std::string text = read_file(page);
  const std::string fence = "```" + language + "\n";
  const std::size_t start = text.find(fence);
  REQUIRE(start != std::string::npos);
  return text.substr(start + fence.size(), text.find("```\n", start) - start - fence.size());
}

}  // namespace

TEST_CASE("an installed copy builds and runs the C++ game of its docs") {
  const TempDir home;
  output_of({"cmake", "--install", build_path(""), "--prefix", home.path() / "first"});
  // Nothing in it may name the prefix.
  const std::filesystem::path prefix = home.path() / "moved";
  std::filesystem::rename(home.path() / "first", prefix);
  const std::string program = prefix / "bin/tenure";
  const std::string config = prefix / "share/tenure/cluster-config/single-node.toml";
  CHECK_THAT(output_of({program, "check", "--config", config}), Catch::Contains("builder"));
  output_of({program, "test", prefix / "share/tenure/examples/bank"});
  CHECK(std::filesystem::exists(prefix / "share/tenure/lua/tenure_world.lua"));

  const std::filesystem::path page = prefix / "share/doc/tenure/docs/games/cpp.md";
  home.write("counter/counter.cpp", code_block_of(page, "cpp"));
  home.write("counter/CMakeLists.txt", code_block_of(page, "cmake"));
  const std::filesystem::path build = home.path() / "counter/build";
  output_of({"cmake", "-S", build.parent_path(), "-B", build, "-G", "Ninja",
             "-DCMAKE_PREFIX_PATH=" + prefix.string()});
  output_of({"cmake", "--build", build});

  const client::Url url{"127.0.0.1", free_port()};
  const Program node({program, "dev", build / "games", "--port", std::to_string(url.port)},
                     home.path());
  wait_until("the node is ready", [&] { return answers(url, "/readyz"); });
  client::Client player = must(client::Client::connect(url, {.user = "ada"}));
  const Value joined = must(player.call("world.join", {{"game", "counter"}}, patience));
  const Map add{{"world", joined["world"]}, {"command", "add"}};
  CHECK(must(player.call("world.command", add, patience))["value"] == 1);
}

}  // namespace tenure::testing
