// The requests that a gateway passes on without decoding them.
#include "tests/cluster/checks/checks.hpp"
#include "wire/msgpack.hpp"

namespace tenure::testing {

TEST_CASE("a faulty command in MessagePack is refused alike on any node and holds up no other") {
  Cluster cluster;
  cluster.start();
  open_world(cluster, "w", {"ada"});
  const NodeName owner = cluster.owner_of("w");
  std::int64_t transfers = 0;
  for (const NodeName& node : {owner, cluster.others(owner).front()}) {
    client::Client ada = cluster.connect(node, "ada", client::Encoding::msgpack);
    // Sends a transfer with one more field, and then a plain one.
    const auto fault_of = [&](std::string_view name, const std::string& value) {
      Map request = Transfer().request("w");
      request.insert({{"id", 1000}, {"op", "world.command"}});
      std::string frame = to_msgpack(request) + to_msgpack(name) + value;
      ++frame.front();
      must(ada.socket().send({true, frame}));
      const Value next = must(ada.call("world.command", Transfer().request("w")));
      CHECK(next["value"]["transfers"] == ++transfers);
      const Error error = error_of(client::result_of(must(ada.receive())));
      return std::string(info(error.code).name) + ": " + error.message;
    };
    CHECK(fault_of("note", "\xA1\xFF") == "bad_request: a string is not valid UTF-8");
    CHECK(fault_of("note", std::string(32, '\x91') + '\x01') ==
          "too_large: nesting is deeper than 32");
    CHECK(fault_of("note", to_msgpack(HUGE_VAL)) == "bad_request: a number must be finite");
    CHECK(fault_of("note", "\x81\x01\x01") ==
          "bad_request: a map key must be a string, not an integer");
    CHECK_THAT(fault_of("note", "\xD4\x01\x01"), Catch::Contains("extension types"));
    CHECK_THAT(fault_of("note", "\x01\x01"), Catch::Contains("bytes follow"));
    CHECK_THAT(fault_of("stream", "\x01"), Catch::Contains(R"("stream" must be a map)"));
    for (const char* twice : {"id", "op", "world", "command", "input"}) {
      CHECK_THAT(fault_of(twice, to_msgpack("w")), Catch::Contains("appears twice"));
    }
  }
}

}  // namespace tenure::testing
