// A kind that the product does not have, added as CONTRIBUTING.md says, and served from socket to
// disk with no change elsewhere.
#include "tests/actors/node/stepped_server.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

namespace {

constexpr ActorKind jars{'j'};

class JarKind final : public DeclaredKind {
 public:
  using DeclaredKind::DeclaredKind;

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    const Result<std::int64_t> stored = unpack<std::int64_t>(bytes);
    if (!stored) return stored.error();
    coins_ = *stored;
    return {};
  }

  Value count(const Call& /*call*/) const { return coins_; }
  Value drop(const Call& /*call*/, Effects& effects) { return hold(coins_ + 1, effects); }

  Result<Value> pour(const Call& call, Effects& effects) {
    Fields fields(call.input);
    const std::string into = fields.id("into", 64);
    if (const Status read = fields.status(); !read) return read.error();
    effects.letters.push_back({{jars, into}, "coins", coins_});
    return hold(0, effects);
  }

  Status take_coins(const Letter& letter, Effects& effects) {
    hold(coins_ + letter.input.as<std::int64_t>(), effects);
    return {};
  }

 private:
  std::int64_t hold(std::int64_t coins, Effects& effects) {
    effects.rows.set(Table::snapshot, "coins", pack(coins));
    return coins_ = coins;
  }

  std::int64_t coins_ = 0;
};

std::string describe_jar(const ActorId& actor) {
  return "the jar " + quote(actor.partition);
}

ActorId address_jar(Addressing& request) {
  return {jars, request.id("jar")};
}

const KindSpec* jar_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec =
      declare_kind<JarKind>(jars, describe_jar, address_jar,
                            {
                                {"jar.count", read, anyone, &JarKind::count},
                                {"jar.drop", write, user, &JarKind::drop},
                                {"jar.pour", write, user, &JarKind::pour},
                                {"admin.count_jar", read, admin, &JarKind::count},
                                {"jar.peek", read, engine, &JarKind::count},
                                {"jar.mistake", read, user, &JarKind::drop},
                            },
                            {{"coins", &JarKind::take_coins}}, {.takes_streams = true});
  return &spec;
}

struct Jars {
  KindTable table{{jar_kind()}};
  SteppedServer server{table};
};

}  // namespace

TEST_CASE_METHOD(Jars, "a new kind is routed, guarded and described by its rows alone") {
  CHECK(server.ask(R"({"op": "jar.drop", "jar": "a"})") == Value(1));
  CHECK(server.ask(R"({"op": "jar.count", "jar": "b"})") == Value(0));
  CHECK(server.ask(R"({"op": "jar.count"})") == Value("bad_request"));
  CHECK(server.ask(R"({"op": "admin.count_jar", "jar": "a"})") == Value("forbidden"));
  CHECK(server.ask(R"({"op": "jar.peek", "jar": "a"})") == Value("unknown_op"));
  CHECK(server.ask(R"({"op": "world.get", "world": "a"})") == Value("unknown_op"));
  CHECK(table.describe(ActorId{jars, "a"}.key()) == R"(the jar "a")");
}

TEST_CASE_METHOD(Jars, "a new kind's write is answered once it is durable, and runs once") {
  const std::string keyed = R"({"op": "jar.drop", "jar": "a", "key": "k"})";
  server.send(keyed);
  CHECK(server.frames.empty());
  server.tick();
  CHECK(std::exchange(server.frames, {}).at(0)["result"] == Value(1));

  const Value stream = server.ask(R"({"op": "stream.open", "for": "jar.drop", "jar": "a"})");
  const std::string streamed =
      R"({"op": "jar.drop", "jar": "a", "stream": {"number": 1, "floor": 1, "id": )" +
      to_json(stream["stream"]) + "}}";
  CHECK(server.ask(streamed) == Value(2));
  server.restart();
  CHECK(server.ask(keyed) == Value(1));
  CHECK(server.ask(streamed) == Value(2));
  CHECK(server.ask(R"({"op": "jar.count", "jar": "a"})") == Value(2));
}

TEST_CASE_METHOD(Jars, "a letter arrives once, and does not pass through the gateway") {
  for (int i = 0; i < 3; ++i) server.ask(R"({"op": "jar.drop", "jar": "a"})");
  CHECK(server.ask(R"({"op": "jar.pour", "jar": "a", "into": "b"})") == Value(0));
  for (int ticks = GENERATE(0, 1, 2); ticks > 0; --ticks) server.tick();
  CHECK(server.gateway_requests == 4);
  server.restart();
  for (int ticks = 0; ticks < 5; ++ticks) server.tick();
  CHECK(server.ask(R"({"op": "jar.count", "jar": "b"})") == Value(3));
}

TEST_CASE_METHOD(Jars, "a write whose row says that it reads fails, and stores nothing") {
  CHECK(server.ask(R"({"op": "jar.mistake", "jar": "a"})") == Value("internal"));
  server.restart();
  CHECK(server.ask(R"({"op": "jar.count", "jar": "a"})") == Value(0));
}

// What declare_kind and its rows do not take.
static_assert(!std::is_constructible_v<OperationRow<JarKind>, const char*, Mode, Access>);
static_assert(!std::is_constructible_v<LetterRow<JarKind>, const char*>);

}  // namespace tenure::actors
