#include "tests/disks/damage/specimen.hpp"

#include "tests/disks/kit/operator.hpp"

namespace tenure::testing {
namespace {

constexpr int specimen_vaults = 36;
constexpr int specimen_runs = 4;
// It is deleted in the last run.
constexpr int deleted_vault = specimen_vaults;

// Several snapshots for each busy world, and several log files.
const Settings specimen_settings{{"storage.snapshot_every", "8"}, {"storage.log_bytes", "65536"}};

std::vector<Question> reads_of_specimen() {
  const Map game{{"game", "vault"}};
  std::vector<Question> reads{{"admin.worlds", {}},
                              {"world.list", game},
                              {"leaderboard.top", {{"game", "vault"}, {"stat", "points"}}},
                              {"profile.get", game}};
  for (int i = 0; i < specimen_vaults; ++i) {
    const std::string world = vault(i);
    reads.push_back({"admin.inspect", {{"world", world}}});
    reads.push_back({"admin.history", {{"world", world}}});
    reads.push_back({"admin.replay", {{"world", world}, {"to", 1}}});
    // With its chat.
    if (i % 4 == 0) reads.push_back({"admin.export", {{"world", world}}});
  }
  reads.push_back({"admin.inspect", {{"world", vault(deleted_vault)}}});
  return reads;
}

}  // namespace

Specimen::Specimen() : cluster_(vault_options(1, specimen_settings)), reads_(reads_of_specimen()) {
  add_vault_game(cluster_);
  for (int run = 0; run < specimen_runs; ++run) {
    cluster_.start();
    play(run);
    await_eviction(cluster_);
    stop_cleanly(cluster_);
  }
  copy_over(data(), whole_.path());
  for (int i = 0; i < specimen_vaults; ++i) {
    writes_.push_back(
        {"admin.command", {{"world", vault(i)}, {"command", "note"}, {"input", "x"}}});
  }
  learn_answers();
}

// Each run leaves more worlds alone, so that every table file has the newest rows of some.
void Specimen::play(int run) {
  if (run == 0) open_vaults(cluster_, specimen_vaults + 1);
  for (int i = 0; i < specimen_vaults - (8 * run); ++i) {
    const std::string world = vault(i);
    for (int note = 0; note < (i % 6 == 0 ? 12 : 1); ++note) {
      add_note(cluster_, world, 1 + (12 * run) + note);
    }
    if (i % 4 != 0) continue;
    const UserId user = i == 0 ? "ada" : "u" + std::to_string(i + run);
    or_throw(join_vault(cluster_, user, world));
    earn_coin(cluster_, user, world);
    const Map message{{"world", world}, {"channel", "all"}, {"body", note_of(user, run)}};
    or_throw(cluster_.call("a", user, "chat.send", message));
  }
  if (run + 1 < specimen_runs) return;
  // Her profile is at home, so that reading it recalls no loan.
  or_throw(cluster_.call("a", "ada", "world.leave", {{"world", vault(0)}}));
  or_throw(cluster_.admin("a", "admin.delete", {{"world", vault(deleted_vault)}}));
}

void Specimen::learn_answers() {
  const auto learn = [this](std::vector<Question>& questions) {
    const std::vector<Result<Value>> replies = ask(questions);
    for (std::size_t i = 0; i < questions.size(); ++i) {
      // Null stands for `world_not_found`.
      if (questions[i].fields == Map{{"world", vault(deleted_vault)}}) continue;
      questions[i].right = or_throw(replies[i]);
    }
  };
  cluster_.start();
  learn(reads_);
  const Path backup = cluster_.folder().path() / "whole.backup";
  const Finished saved = run_tenure(cluster_, {"backup", backup});
  if (saved.exit.code != 0)
    throw std::runtime_error("no backup of the whole store: " + saved.errors);
  rows_ = rows_of_backup(backup);
  learn(writes_);
}

void Specimen::renew() {
  cluster_.kill("a");
  copy_over(whole_.path(), data());
}

std::vector<Result<Value>> Specimen::ask(const std::vector<Question>& questions) const {
  // An admin's command with no user is nobody's, and so needs no seat in the world.
  const UserId user = questions.front().op == "admin.command" ? "" : "ada";
  auto asker = or_throw(client::Client::connect(cluster_.url("a"), {user, admin_token}));
  // This waits until the node knows which games are deployed. A world that is loaded before that
  // stores an alarm, and so has other rows for a moment.
  std::ignore = asker.call("admin.create", {{"game", "none"}, {"world", "none"}});
  std::map<std::int64_t, std::size_t> places;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    places[or_throw(asker.send(questions[i].op, questions[i].fields))] = i;
  }
  std::vector<Result<Value>> replies(questions.size());
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const Value reply = or_throw(asker.receive(patience));
    replies[places.at(reply["id"].as<std::int64_t>())] = client::result_of(reply);
  }
  return replies;
}

}  // namespace tenure::testing
