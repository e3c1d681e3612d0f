#include "game/state/generator.hpp"

#include <openssl/evp.h>
#include <cstring>

#include "tests/game/puppet.hpp"

namespace tenure::game {
namespace {

std::vector<std::uint64_t> key_stream_by_openssl(const std::string& key, std::size_t draws) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  const std::array<unsigned char, 16> start{};
  std::vector<std::uint64_t> stream(draws);
  auto* bytes = reinterpret_cast<unsigned char*>(stream.data());
  int written = 0;
  REQUIRE(EVP_EncryptInit(cipher.get(), EVP_chacha20(),
                          reinterpret_cast<const unsigned char*>(key.data()), start.data()) == 1);
  REQUIRE(EVP_EncryptUpdate(cipher.get(), bytes, &written, bytes, static_cast<int>(8 * draws)) ==
          1);
  return stream;
}

Value draw_in(WorldModel& model, Puppet& game) {
  game.rules = [](World& world) { return world.random(INT64_MIN, INT64_MAX); };
  return must(model.command(game, "", "run", {}, 0, {.admin = true})).value;
}

}  // namespace

TEST_CASE("the generator gives the key stream of ChaCha20 from any count of draws") {
  std::string key;
  for (std::size_t i = 0; i < Generator::key_bytes; ++i) key += static_cast<char>(i * 37 + 1);
  const std::vector<std::uint64_t> expected = key_stream_by_openssl(key, 100);
  for (const std::uint64_t start : {0, 3, 8, 21}) {
    Generator generator(key, Generator::Stream::kept, start);
    for (std::size_t i = start; i < expected.size(); ++i) REQUIRE(generator.next() == expected[i]);
  }
}

TEST_CASE("only a chosen seed repeats and a view does not show the next draw") {
  Puppet game;
  const auto first_draw = [&](std::optional<std::uint64_t> seed) {
    WorldModel model;
    must(model.create(game, {.id = {"w"}}, 0, seed));
    const Value shown = must(
        model.ask(game, "view", [](World& world) { return world.random(INT64_MIN, INT64_MAX); }));
    Value drawn = draw_in(model, game);
    CHECK(drawn != shown);
    return drawn;
  };
  CHECK(first_draw(7) == first_draw(7));
  CHECK(first_draw(7) != first_draw(8));
  CHECK(first_draw({}) != first_draw({}));
}

TEST_CASE("a stored world with no key gets a secret one at its next draw") {
  Puppet game;
  const auto draws = [&] {
    WorldModel model;
    must(model.create(game, {.id = {"w"}}, 0, 7));
    must(model.fold({.patch = {{PatchOp::Kind::remove, {"clock", "key"}}}}));
    const Value first = draw_in(model, game);
    const Value key = model.tree()["clock"]["key"];
    CHECK(draw_in(model, game) != first);
    CHECK(model.tree()["clock"]["key"] == key);
    return key.as<Binary>().bytes;
  };
  CHECK(draws() != draws());
}

}  // namespace tenure::game
