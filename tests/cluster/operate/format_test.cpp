// A data directory of each released format, which every later build must open whole.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/recorded.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {

// The node that wrote it was killed, so part of it is only in RocksDB's log. answers.jsonl has what
// that build answered on opening it again.
TEST_CASE("a data directory of each format opens with all that it held") {
  const auto fixture = source_path("tests/cluster/fixtures") / GENERATE("format-1", "format-2");
  CAPTURE(fixture);
  const TempDir folder;
  std::filesystem::copy(fixture / "data", folder.path() / "data",
                        std::filesystem::copy_options::recursive);
  const client::Url url{"127.0.0.1", free_port()};
  const Program node(command({"dev", fixture / "games", "--data", folder.path() / "data", "--port",
                              std::to_string(url.port)}));
  wait_until("the node is ready", [&] { return answers(url, "/readyz"); });
  const auto ask = [&](const Value& user, const Value& op, const Value& request) {
    const client::Identity identity{user.as<std::string>()};
    return must(client::result_of(
        must(client::post(url, identity, op.as<std::string>(), request.as<Map>()))));
  };

  CHECK(check_recorded_answers(url, fixture / "answers.jsonl") == 14);
  // Listing worlds wakes none of them.
  wait_until("the timer that was waiting has fired", [&] {
    return ask("ada", "admin.worlds", Map{{"search", "t"}})["worlds"][std::size_t{0}]["seq"] != 1;
  });
  CHECK(ask("ada", "admin.inspect", Map{{"world", "t"}})["state"]["rang"] == Value(true));
}

}  // namespace tenure::testing
