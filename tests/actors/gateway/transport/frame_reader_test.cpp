#include "support/websocket/frames.hpp"

#include <bit>
#include <functional>
#include <random>

#include "tests/support/printing.hpp"

namespace tenure::websocket {
namespace {

std::string masked_frame(int first_byte, const std::string& payload) {
  const std::string mask = "\x01\x82\x33\xF4";
  std::string frame(1, static_cast<char>(first_byte));
  const int size_bytes = payload.size() < 126 ? 0 : (payload.size() < 65536 ? 2 : 8);
  frame += static_cast<char>(0x80 | (size_bytes == 0 ? payload.size() : 126 + (size_bytes / 8)));
  for (int at = size_bytes - 1; at >= 0; --at)
    frame += static_cast<char>(payload.size() >> (8 * at));
  frame += mask;
  for (std::size_t at = 0; at < payload.size(); ++at) {
    frame += static_cast<char>(payload[at] ^ mask[at % 4]);
  }
  return frame;
}

// One word for each event, as the bytes arrive `step()` at a time.
std::vector<std::string> events_of(std::string_view bytes, const std::function<std::size_t()>& step,
                                   Sender sender = Sender::client) {
  using enum FrameReader::Kind;
  FrameReader reader(sender, 100000);
  std::vector<std::string> events;
  std::string_view arrived = bytes.substr(0, 0);
  while (arrived.end() != bytes.end()) {
    arrived = bytes.substr(arrived.begin() - bytes.begin(), arrived.size() + step());
    for (auto event = reader.read(arrived); event.kind != incomplete;
         event = reader.read(arrived)) {
      if (event.kind == end) return events.push_back(std::to_string(event.code)), events;
      if (event.kind == other) continue;
      events.push_back((event.kind == ping ? "p" : (event.kind == text ? "t" : "b")) +
                       std::string(event.payload));
      if (event.kind != ping) reader.forget_message();
    }
  }
  return events;
}

}  // namespace

TEST_CASE("frames read alike however their bytes are split") {
  std::mt19937 random(5);
  for (int round = 0; round < 60; ++round) {
    std::string bytes;
    std::vector<std::string> expected;
    for (int message = 0; message < 5; ++message) {
      std::string payload(std::array{0, 7, 125, 300, 70000}.at(random() % 5), '\0');
      for (char& byte : payload) byte = static_cast<char>(random());
      const std::size_t cut = random() % (payload.size() + 1);
      bytes += masked_frame(0x02, payload.substr(0, cut)) + masked_frame(0x89, "hi") +
               masked_frame(0x8A, "") + masked_frame(0x80, payload.substr(cut));
      // The split is inside a character.
      bytes += masked_frame(0x01, "\xC3") + masked_frame(0x80, "\xA9");
      expected.insert(expected.end(), {"phi", "b" + payload, "té"});
    }
    const std::size_t most = round % 2 == 0 ? 13 : 5000;
    REQUIRE(events_of(bytes, [&] { return 1 + (random() % most); }) == expected);
  }
}

TEST_CASE("a client's message is masked as the RFC has it") {
  const auto mask = std::bit_cast<std::uint32_t>(std::array{'\x01', '\x82', '\x33', '\xF4'});
  for (const std::size_t size : {0, 7, 125, 126, 65535, 65536}) {
    std::string bytes = "before";
    append_masked(bytes, Opcode::binary, std::string(size, 'x'), mask);
    REQUIRE(bytes == "before" + masked_frame(0x82, std::string(size, 'x')));
  }
}

TEST_CASE("a server's frames read alike however their bytes are split") {
  const std::string large(70000, 'x');
  std::string bytes;
  const auto add = [&](Opcode opcode, bool is_last, std::string_view payload) {
    append_head(bytes, opcode, is_last, payload.size());
    bytes += payload;
  };
  add(Opcode::text, true, "whole");
  add(Opcode::binary, false, large);
  add(Opcode::ping, true, "hi");
  add(Opcode::continuation, true, "end");
  add(Opcode::binary, true, "");
  bytes += masked_frame(0x81, "masked");
  const std::vector<std::string> expected{"twhole", "phi", "b" + large + "end", "b", "1002"};
  for (const std::size_t step : {1, 3, 4096, 100000}) {
    REQUIRE(events_of(bytes, [step] { return step; }, Sender::server) == expected);
  }
}

TEST_CASE("each broken rule of framing has its close code") {
  const auto ending = [](const std::string& bytes) {
    return events_of(bytes, [] { return 1; }).back();
  };
  CHECK(ending(masked_frame(0x88, "")) == "1000");
  CHECK(ending(masked_frame(0x88, "\x0F\xA0gone")) == "4000");
  CHECK(ending(masked_frame(0x88, "\x03")) == "1002");
  CHECK(ending(masked_frame(0x88, "\x03\xEE")) == "1002");
  CHECK(ending(masked_frame(0x88, "\x03\xE8\xFF")) == "1007");
  CHECK(ending(masked_frame(0xC1, "packed")) == "1002");
  CHECK(ending(masked_frame(0x83, "")) == "1002");
  CHECK(ending(masked_frame(0x8B, "")) == "1002");
  CHECK(ending(masked_frame(0x80, "end")) == "1002");
  CHECK(ending(masked_frame(0x01, "a") + masked_frame(0x81, "b")) == "1002");
  CHECK(ending(masked_frame(0x09, "")) == "1002");
  CHECK(ending(masked_frame(0x89, std::string(126, 'p'))) == "1002");
  CHECK(ending(std::string("\x82\xFE\x00\x7Dmask", 8)) == "1002");
  CHECK(ending("\x82\xFF" + std::string(6, '\0') + "\xFF\xFFmask") == "1002");
  CHECK(ending("\x82\xFF" + std::string(12, '\xFF')) == "1009");
}

}  // namespace tenure::websocket
