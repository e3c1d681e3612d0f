#include "cli/client/watch_command.hpp"

#include <iostream>

#include "wire/json.hpp"

namespace tenure::cli {
namespace {

struct Watched {
  // Stands before each of its pushes.
  std::string label;
  std::string op;
  Map fields;
};

std::vector<Watched> choose_watched(const WatchOptions& options) {
  std::vector<Watched> all;
  if (options.meta) all.push_back({"meta", "world.subscribe_meta"});
  if (options.presence) all.push_back({"presence", "presence.subscribe"});
  for (const std::string& channel : options.channels) {
    all.push_back({"chat:" + channel, "chat.subscribe", {{"channel", channel}}});
  }
  for (const std::string& action : options.actions) {
    all.push_back({"feed:" + action, "feed.subscribe", {{"action", action}}});
  }
  if (!options.chunks.empty()) {
    const Array keys(options.chunks.begin(), options.chunks.end());
    all.push_back({"chunks", "world.subscribe_chunks", {{"keys", keys}}});
  }
  if (options.state || all.empty()) all.insert(all.begin(), {"state", "world.subscribe"});
  for (Watched& each : all) each.fields["world"] = options.world;
  return all;
}

// Text goes without its quotes where that hides nothing. Players write some of it, so control
// characters never reach the terminal.
std::string as_word(const Value& value) {
  const std::string json = to_json(value);
  const auto* text = value.get_if<std::string>();
  const bool plain = text != nullptr && !text->empty() && json.find_first_of(" \\") == json.npos;
  return plain ? *text : json;
}

// One line, and one more for each operation of a patch.
std::string readable_push(const std::string& label, const Value& push) {
  std::string line = label + " " + as_word(push["event"]);
  std::string operations;
  if (!push["seq"].is_null()) line += " seq=" + to_json(push["seq"]);
  for (const auto& [name, value] : push.as<Map>()) {
    if (name == "ops" && value.kind() == Value::Kind::array) {
      for (const Value& op : value.as<Array>()) {
        operations += "\n  " + as_word(op["op"]) + " " + as_word(op["path"]);
        if (const Value* written = op.find("value")) operations += " " + to_json(*written);
      }
    } else if (name != "sub" && name != "event" && name != "seq" && name != "base") {
      line += " " + name + "=" + to_json(value);
    }
  }
  return line + operations;
}

Error cause_of_closing(const Value& push) {
  const auto* message = push["message"].get_if<std::string>();
  return Error{code_named(as_word(push["code"])).value_or(Code::internal),
               message != nullptr ? *message : "the server closed the subscription"};
}

class Watcher {
 public:
  Watcher(client::Client client, Target target, const WatchOptions& options, bool json)
      : client_(std::move(client)), target_(std::move(target)), options_(&options), json_(json) {}

  Status run() {
    for (Watched& each : choose_watched(*options_)) {
      const auto id = client_.send(each.op, std::move(each.fields));
      if (!id) return id.error();
      labels_[*id] = each.label;
    }
    while (options_->count == 0 || printed_ < options_->count) {
      Result<Value> message = client_.receive();
      if (!message && message.error().code == Code::timeout) continue;
      if (!message) return message.error();
      if (Status taken = take(*std::move(message)); !taken) return taken;
    }
    return {};
  }

 private:
  Status take(Value message) {
    const bool is_push = message.find("sub") != nullptr;
    const auto* id = message[is_push ? "sub" : "id"].get_if<std::int64_t>();
    const std::string label = id != nullptr && labels_.contains(*id) ? labels_.at(*id) : "gateway";
    if (!is_push) {
      const Result<Value> result = client::result_of(message);
      return result ? Status() : failure(label, result.error());
    }
    if (json_) message.as<Map>()["watch"] = label;
    std::cout << (json_ ? to_json(message) : readable_push(label, message)) << '\n' << std::flush;
    if (!std::cout) return Error{Code::internal, "cannot write to standard output"};
    ++printed_;
    if (message["event"] == Value("closed")) return failure(label, cause_of_closing(message));
    return {};
  }

  Error failure(const std::string& label, const Error& cause) const {
    Error error = explain(cause, target_);
    error.message = label + ": " + error.message;
    if (cause.code != Code::not_member) return error;
    // Only members may ask which game a world is of.
    const Map join{{"game", "GAME"}, {"world", options_->world}};
    error.message += "; as the same user, run: tenure call world.join '" + to_json(join) + "'";
    return error;
  }

  client::Client client_;
  Target target_;
  const WatchOptions* options_;
  bool json_;
  // By the id of the subscribing request.
  std::map<std::int64_t, std::string> labels_;
  std::int64_t printed_ = 0;
};

}  // namespace

Status run_watch(const CallOptions& call, const WatchOptions& options) {
  const Result<Target> target = choose_target(call.target);
  if (!target) return target.error();
  Result<client::Client> client = client::Client::connect(target->url, target->identity);
  if (!client) return explain(client.error(), *target);
  return Watcher(*std::move(client), *target, options, call.json).run();
}

Command watch_command() {
  const auto call = std::make_shared<CallOptions>();
  const auto watch = std::make_shared<WatchOptions>();
  return {"watch", "Subscribe to a world, and print each push",
          R"(With no choice of what to watch, it is --state. The user must have joined the world.
It runs until Ctrl-C or --count. An error, or a subscription that is closed, exits with 1.

Example:
  tenure watch w1 --user ada
  tenure watch w1 --user ada --state --presence --chat general --json)",
          with_call_flags(
              {{"WORLD", &watch->world, "TEXT", "The world's id", true},
               {"--state", &watch->state, "", "Watch the user's view of the world"},
               {"--meta", &watch->meta, "", "Watch its status and member count"},
               {"--presence", &watch->presence, "", "Watch who is present, and their poses"},
               {"--chat", &watch->channels, "CHANNEL", "Watch a chat channel; may be repeated"},
               {"--feed", &watch->actions, "ACTION", "Watch an action's feed; may be repeated"},
               {.name = "--chunks",
                .into = &watch->chunks,
                .type = "KEYS",
                .help = "Watch chunks, with spaces between their keys",
                .takes_many = true},
               {"--count", &watch->count, "N", "Exit with 0 after this many pushes", false, 1}},
              *call, "Print each push as one line of JSON"),
          [call, watch] { return run_watch(*call, *watch); }};
}

}  // namespace tenure::cli
