#include "clients/cpp/swarm.hpp"

#include "tests/actors/gateway/transport/rig.hpp"

namespace tenure::transport {

TEST_CASE("a swarm gets back messages of every length and hears why it was closed") {
  Rig rig;
  std::vector<std::string> received;
  std::string cause;
  client::Swarm swarm(
      {[&](std::size_t, std::string_view payload) { received.emplace_back(payload); },
       [&](std::size_t, const Error& error) { cause = error.message; }});
  const auto run_until = [&](const auto& holds) {
    const auto deadline = client::Swarm::Clock::now() + std::chrono::seconds(10);
    while (!holds() && client::Swarm::Clock::now() < deadline) swarm.run_until(deadline);
  };

  const std::size_t connection = must(swarm.connect(rig.url));
  std::vector<std::string> sent;
  for (const std::size_t size : {0, 1, 125, 126, 5000, 65535, 65536, 200000, 2}) {
    swarm.send(connection, size % 2 == 0, sent.emplace_back(size, 'x'));
  }
  run_until([&] { return received.size() == sent.size(); });
  REQUIRE(received == sent);

  rig.turn([&] { rig.server->close(rig.last, 4000, "enough"); });
  run_until([&] { return !cause.empty(); });
  CHECK_THAT(cause, Catch::Contains("closed the connection: \"enough\""));
}

}  // namespace tenure::transport
