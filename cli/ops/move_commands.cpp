#include "cli/ops/move_commands.hpp"

#include <algorithm>
#include <iostream>
#include <thread>

#include "cli/client/call_command.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::cli {
namespace {

constexpr Millis progress_gap{100};
constexpr std::int64_t longest_wait_seconds = 7LL * 24 * 3600;

struct MoveFlags {
  CallOptions call;
  std::string world;
  std::string node;
  bool undo = false;
  bool no_wait = false;
  std::int64_t timeout = 3600;
};

struct MoveProgress {
  enum class Stage { not_seen, under_way, done };

  // `not_seen` if the status does not show the change: not yet, or no longer.
  Stage stage = Stage::not_seen;
  std::string line;
};

// From `admin.status`, and the result of the operation.
using MoveJudge = std::function<MoveProgress(const Value& status, const Value& result)>;

// Null if the cluster has no such node.
const Value& status_of_node(const Value& status, const std::string& name) {
  static const Value none;
  const Array& nodes = items_in(status["nodes"]);
  const auto found =
      std::ranges::find_if(nodes, [&](const Value& node) { return node["name"] == Value(name); });
  return found == nodes.end() ? none : *found;
}

// A change cannot finish while a node that it needs is down.
std::string down_nodes_note(const Value& status) {
  std::string names;
  for (const Value& node : items_in(status["nodes"])) {
    const auto* name = node["name"].get_if<std::string>();
    if (name != nullptr && node["up"] != Value(true)) names += " " + *name;
  }
  return names.empty() ? "" : " (down:" + names + ")";
}

Result<Value> read_cluster_status(const Target& target) {
  const auto reply = client::post(target.url, target.identity, "admin.status", {}, target.timeout);
  return reply ? client::result_of(*reply) : reply;
}

Status follow_move(const MoveFlags& flags, Target target, const Value& result,
                   const MoveJudge& judge) {
  using Stage = MoveProgress::Stage;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(flags.timeout);
  MoveProgress last{.line = "the gateway does not show the change yet"};
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(progress_gap)) {
    Result<Value> status = read_cluster_status(target);
    if (!status) {
      // A config file may name another gateway.
      if (Result<Target> other = choose_target(flags.call.target)) target = *std::move(other);
      status = read_cluster_status(target);
    }
    if (!status) {
      return Error{status.error().code,
                   status.error().message + "; the change goes on, and `tenure status` shows it"};
    }
    MoveProgress now = judge(*status, result);
    if (now.stage == Stage::not_seen && last.stage == Stage::not_seen) continue;
    if (now.stage == Stage::not_seen) {
      return Error{Code::refused, "the change was undone before it had finished"};
    }
    if (now.stage == Stage::done) {
      if (!flags.call.json) std::cout << now.line << '\n';
      return {};
    }
    now.line += down_nodes_note(*status);
    if (now.line != last.line) std::cerr << now.line << '\n';
    last = std::move(now);
  }
  return Error{Code::timeout, "not done after " + std::to_string(flags.timeout) +
                                  " s: " + last.line + "; the change goes on, and --undo ends it"};
}

// `undone` is what to print after --undo.
Status ask_for_move(const MoveFlags& flags, const std::string& op, const std::string& undone,
                    const MoveJudge& judge) {
  const Result<Target> target = choose_target(flags.call.target);
  if (!target) return target.error();
  Map fields{{"undo", flags.undo}};
  if (!flags.world.empty()) fields["world"] = flags.world;
  if (!flags.node.empty()) fields["node"] = flags.node;
  const auto reply = client::post(target->url, target->identity, op, fields, target->timeout);
  if (!reply) return reply.error();
  if (flags.call.json) std::cout << to_json(*reply) << '\n' << std::flush;
  const Result<Value> result = client::result_of(*reply);
  if (!result) return explain(result.error(), *target);
  if (!flags.undo && !flags.no_wait) return follow_move(flags, *target, *result, judge);
  if (!flags.call.json) {
    std::cout << (flags.undo ? undone : "It has begun; `tenure status` shows how far it is.")
              << '\n';
  }
  return {};
}

MoveProgress drain_progress(const std::string& name, const Value& status) {
  const Value& node = status_of_node(status, name);
  if (node["drained"] != Value(true)) return {};
  if (node["owns"] == Value(0)) {
    return {MoveProgress::Stage::done, "Node " + name + " is drained: it owns no shard."};
  }
  return {MoveProgress::Stage::under_way,
          "node " + name + " owns " + to_json(node["owns"]) + " shards"};
}

MoveProgress removal_progress(const std::string& name, const Value& status) {
  const Value& node = status_of_node(status, name);
  if (node.is_null()) {
    return {MoveProgress::Stage::done,
            "Node " + name + " is removed, and stops if it is running. Take it out of the config."};
  }
  if (node["leaving"] != Value(true)) return {};
  return {MoveProgress::Stage::under_way, "node " + name + " owns " + to_json(node["owns"]) +
                                              " shards, and holds " + to_json(node["holds"])};
}

MoveProgress shard_progress(const MoveFlags& flags, const Value& status, const Value& number) {
  const Value& shard = status["shards"][static_cast<std::size_t>(number.number().value_or(0))];
  const Value node = flags.node;
  if (shard["pinned"] != node) return {};
  if (shard["owner"] == node && shard["serving"] == Value(true)) {
    return {MoveProgress::Stage::done, "World " + quote(flags.world) + " is on node " + flags.node +
                                           ", with the rest of shard " + to_json(number) + "."};
  }
  const bool has_copy = std::ranges::count(items_in(shard["in_sync"]), node) > 0;
  return {MoveProgress::Stage::under_way, (has_copy ? "handing shard " : "copying shard ") +
                                              to_json(number) + " to node " + flags.node};
}

std::vector<Flag> with_move_flags(std::vector<Flag> own, MoveFlags& flags, std::string undo_help) {
  own.insert(own.end(), {{"--undo", &flags.undo, "", std::move(undo_help)},
                         {"--no-wait", &flags.no_wait, "", "Return once the change has begun"},
                         {"--timeout", &flags.timeout, "SECONDS", "How long to wait for it (3600)",
                          false, 1, longest_wait_seconds}});
  return with_call_flags(std::move(own), flags.call);
}

}  // namespace

Command drain_command() {
  const auto given = std::make_shared<MoveFlags>();
  return {"drain", "Hand all of a node's shards to other nodes",
          R"(The node keeps its copies and its gateway. It stays drained until it is started again,
or until --undo.

Example:
  tenure drain b --config cluster.toml)",
          with_move_flags({{"NODE", &given->node, "NAME", "The node to drain", true}}, *given,
                          "Let the node have its shards back"),
          [given] {
            return ask_for_move(*given, "admin.drain",
                                "Node " + given->node + " is no longer drained.",
                                [&](const Value& status, const Value& /*result*/) {
                                  return drain_progress(given->node, status);
                                });
          }};
}

Command move_command() {
  const auto given = std::make_shared<MoveFlags>();
  return {"move", "Move a world to a node, and keep it there",
          R"(The world's whole shard moves. A node that has no copy of it is given one first.

Example:
  tenure move w1 c --config cluster.toml
  tenure move w1 --undo --config cluster.toml)",
          with_move_flags({{"WORLD", &given->world, "ID", "The world to move", true},
                           {"NODE", &given->node, "NAME", "The node that is to own it"}},
                          *given, "Leave the world's place to the cluster again"),
          [given]() -> Status {
            if (given->node.empty() != given->undo) {
              return Error{Code::bad_request, "give either the NODE to move to, or --undo"};
            }
            return ask_for_move(*given, "admin.move",
                                "World " + quote(given->world) + " is no longer kept on one node.",
                                [&](const Value& status, const Value& result) {
                                  return shard_progress(*given, status, result["shard"]);
                                });
          }};
}

Command remove_command() {
  const auto given = std::make_shared<MoveFlags>();
  return {
      "remove", "Move a node's copies to the others, and retire it",
      R"(The node may be running or dead. It stops by itself once it holds nothing, and cannot join
again with the same data directory. To add a node, just start it.

Example:
  tenure remove d --config cluster.toml)",
      with_move_flags({{"NODE", &given->node, "NAME", "The node to remove", true}}, *given,
                      "Keep a node whose removal has not finished"),
      [given] {
        return ask_for_move(*given, "admin.remove",
                            "Node " + given->node + " stays in the cluster.",
                            [&](const Value& status, const Value& /*result*/) {
                              return removal_progress(given->node, status);
                            });
      }};
}

}  // namespace tenure::cli
