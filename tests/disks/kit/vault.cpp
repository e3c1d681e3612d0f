#include "tests/disks/kit/vault.hpp"

#include <random>

namespace tenure::testing {

ClusterOptions vault_options(std::size_t nodes, Settings settings) {
  settings.merge(Settings{{"cluster.shards", "4"}, {"timing.evict_after", R"("200ms")"}});
  return {nodes, std::move(settings), nodes > 1};
}

void add_vault_game(const Cluster& cluster) {
  cluster.folder().write("games/vault.lua", R"(return {
  id = "vault",
  slots = 64,
  save = "player",
  init = function(world) world.state.notes = array() end,
  on_wake = function(world) world.state.reminded = true end,
  commands = {
    note = function(world, user, input)
      table.insert(world.state.notes, input)
      return #world.state.notes
    end,
    earn = function(world, user)
      local me = world.players[user]
      me.coins = (me.coins or 0) + 1
      world:award(user, "points", 1)
      return me.coins
    end,
    remind = function(world, user, input) world:wake_at(world:now() + input, "bell") end,
  },
})");
}

std::string vault(int number) {
  return "v" + std::to_string(number);
}

std::string note_of(const std::string& world, int number) {
  const std::string name = world + "/" + std::to_string(number);
  std::seed_seq seed(name.begin(), name.end());
  std::mt19937 random(seed);
  std::string note(64, ' ');
  for (char& letter : note) letter = static_cast<char>('a' + (random() % 26));
  return note;
}

void open_vaults(const Cluster& cluster, int count) {
  auto admin = or_throw(client::Client::connect(cluster.url("a"), {.token = admin_token}));
  for (int i = 0; i < count; ++i) {
    const std::string world = vault(i);
    or_throw(admin.send("admin.create", {{"game", "vault"}, {"world", world}}));
    or_throw(admin.send("admin.command",
                        {{"world", world}, {"command", "note"}, {"input", note_of(world, 0)}}));
  }
  for (int i = 0; i < 2 * count; ++i)
    or_throw(client::result_of(or_throw(admin.receive(patience))));
}

void add_note(const Cluster& cluster, const std::string& world, int number) {
  or_throw(
      cluster.admin("a", "admin.command",
                    {{"world", world}, {"command", "note"}, {"input", note_of(world, number)}}));
}

Result<Value> join_vault(const Cluster& cluster, const UserId& user, const std::string& world) {
  return cluster.call("a", user, "world.join", {{"game", "vault"}, {"world", world}});
}

Value earn_coin(const Cluster& cluster, const UserId& user, const std::string& world) {
  return or_throw(
      cluster.call("a", user, "world.command", {{"world", world}, {"command", "earn"}}))["value"];
}

Result<Value> notes_in(const Cluster& cluster, const std::string& world, const NodeName& via) {
  const Result<Value> whole = cluster.admin(via, "admin.inspect", {{"world", world}});
  if (!whole) return whole.error();
  return (*whole)["state"]["notes"];
}

Value first_notes(const std::string& world, int count) {
  Array notes;
  for (int i = 0; i < count; ++i) notes.emplace_back(note_of(world, i));
  return notes;
}

}  // namespace tenure::testing
