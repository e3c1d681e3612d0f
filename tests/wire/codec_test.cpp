#include "tests/support/printing.hpp"
#include "tests/support/random_value.hpp"
#include "tests/support/sandbox.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure {

using Catch::Contains;
using namespace std::string_literals;

TEST_CASE("both codecs give back every value with its kind") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const Value value = testing::random_value(random, 4);
    REQUIRE(must(from_json(to_json(value))) == value);
    REQUIRE(must(from_json(to_pretty_json(value))) == value);
    REQUIRE(must(from_msgpack(to_msgpack(value))) == value);
  }
}

TEST_CASE("JSON integers are exact to 64 bits and floats stay floats") {
  const std::string text = "[9223372036854775807,-9223372036854775808,18446744073709551615,1.0,1]";
  CHECK(to_json(json(text)) == text);
  CHECK(json("1.0") != json("1"));
}

TEST_CASE("binary data survives MessagePack and is base64 in JSON") {
  const Value value = Binary{"\xff\x00z"s};
  CHECK(must(from_msgpack(to_msgpack(value))) == value);
  CHECK(to_json(value) == R"("/wB6")");
  CHECK(from_base64("/wB6") == "\xff\x00z"s);
  CHECK(from_base64("YQ==") == "a");
  CHECK_FALSE(from_base64("Y!=="));
}

TEST_CASE("JSON as an editor saves it reads like a clean file") {
  CHECK(json("\xEF\xBB\xBF{\r\n \"a\": 1\r\n}\r\n") == json(R"({"a":1})"));
}

TEST_CASE("bad JSON is refused with its cause") {
  CHECK_THAT(error_of(from_json("{\n\"a\": }")).message, Contains("line 2"));
  CHECK_THAT(error_of(from_json(R"({"a":1,"a":2})")).message, Contains("twice"));
  for (const std::string& text : {""s, "1 2"s, "1e999"s, "\"\xff\""s, "{}\0x"s, R"("\ud800")"s}) {
    const Error error = error_of(from_json(text));
    CHECK(error.code == Code::bad_request);
    CHECK(is_utf8(error.message));
  }
}

TEST_CASE("bad MessagePack is refused with its cause") {
  const auto cause = [](const std::string& bytes) { return error_of(from_msgpack(bytes)).message; };
  CHECK_THAT(cause(""), Contains("cut short"));
  CHECK_THAT(cause("\x01\x02"), Contains("bytes follow"));
  CHECK_THAT(cause("\x81\x01\x02"), Contains("key must be a string"));
  CHECK_THAT(cause("\x81\x91\xa1x\x02"), Contains("key must be a string"));
  CHECK_THAT(cause("\xa1\xff"), Contains("UTF-8"));
  CHECK_THAT(cause("\xd4\x01\x01"), Contains("extension"));
  CHECK_THAT(cause("\xca\x7f\xc0\x00\x00"s), Contains("finite"));
  CHECK_THAT(cause("\xdd\xff\xff\xff\xff\xdd\xff\xff\xff\xff"), Contains("cut short"));
}

TEST_CASE("size and nesting are accepted at the limit and refused past it") {
  const Value deep = json(std::string(32, '[') + std::string(32, ']'));
  const Value deeper = Array(1, deep);
  CHECK(depth_of(deep) == 32);
  CHECK(from_json(to_json(deep)).ok());
  CHECK(from_msgpack(to_msgpack(deep)).ok());
  CHECK(error_of(from_json(to_json(deeper))).code == Code::too_large);
  CHECK(error_of(from_msgpack(to_msgpack(deeper))).code == Code::too_large);
  CHECK(error_of(from_json(std::string(500000, '['))).code == Code::too_large);
  CHECK(from_json("1234", {.bytes = 4}).ok());
  CHECK(error_of(from_json("12345", {.bytes = 4})).code == Code::too_large);
}

TEST_CASE("damaged MessagePack is refused or decodes to something that encodes again") {
  std::mt19937_64 random(2);
  for (int i = 0; i < 3000; ++i) {
    std::string bytes = to_msgpack(testing::random_value(random, 3));
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const Result<Value> value = from_msgpack(bytes);
    if (value) REQUIRE(must(from_msgpack(to_msgpack(*value))) == *value);
  }
}

TEST_CASE("quoted text cannot break out of a log line") {
  CHECK(quote("a\n\x1b[2J\"\xff") == R"("a\n\u001b[2J\"\ufffd")");
  CHECK(quote(std::string(79, 'a') + "éé") == '"' + std::string(79, 'a') + "...\"");
}

TEST_CASE("the hash behind shard placement never changes") {
  CHECK(hash_of("") == 0x2d06800538d394c2);
}

TEST_CASE("each error code has one name and a row in the manual") {
  const std::string manual = testing::read_file(testing::source_path("docs/clients/protocol.md"));
  for (const CodeInfo& entry : all_codes()) {
    CHECK(&info(entry.code) == &entry);
    CHECK(code_named(entry.name) == entry.code);
    CHECK_THAT(manual, Contains("| `" + std::string(entry.name) + "` | " +
                                std::to_string(entry.http_status)));
  }
}

}  // namespace tenure
