#include "actors/links/wire_link.hpp"

#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

struct JoinedWires {
  JoinedWires() {
    near.send(Frame::Type::hello, "near");
    far.send(Frame::Type::hello, "far");
    exchange();
    arrived.clear();
  }

  void exchange() {
    std::vector<Frame> back;
    must(near.receive(far.take_output(), back));
    must(far.receive(near.take_output(), arrived));
  }

  WireLink near{std::nullopt};
  WireLink far{std::nullopt};
  std::vector<Frame> arrived;
};

}  // namespace

TEST_CASE_METHOD(JoinedWires, "frames arrive whole however their bytes are split") {
  near.send(Frame::Type::batch, "one");
  near.send(Frame::Type::batch, "two");
  for (const char byte : near.take_output()) must(far.receive({&byte, 1}, arrived));
  REQUIRE(arrived.size() == 2);
  CHECK(arrived[0].payload + arrived[1].payload == "onetwo");
}

TEST_CASE_METHOD(JoinedWires, "batches wait for credit and heartbeats and replication do not") {
  for (int i = 0; i < 6; ++i) near.send(Frame::Type::batch, std::string(WireLink::window / 4, 'x'));
  exchange();
  exchange();
  CHECK(arrived.size() == 4);
  CHECK(near.backlog() == WireLink::window / 2);

  near.send(Frame::Type::heartbeat, "");
  exchange();
  CHECK(arrived.back().type == Frame::Type::heartbeat);
  near.send(Frame::Type::replication, "");
  exchange();
  CHECK(arrived.back().type == Frame::Type::replication);

  arrived.clear();
  exchange();
  CHECK(arrived.size() == 2);
  CHECK(near.backlog() == 0);
}

TEST_CASE("a link refuses another protocol at its first bytes") {
  std::vector<Frame> frames;
  CHECK_FALSE(WireLink(std::nullopt).receive("GET / HTTP/1.1\r\n", frames).ok());
  CHECK_FALSE(WireLink(std::nullopt).receive({"\0\0\0\1Dx", 6}, frames).ok());
  CHECK(frames.empty());
}

}  // namespace tenure::actors
