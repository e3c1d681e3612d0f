#include "actors/kinds/code/code.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/code/code_store.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/awaiting.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// A node that has not asked for this long is no longer listed.
constexpr Millis code_report_lifetime{10000};
constexpr std::int64_t any_code_number = std::numeric_limits<std::int32_t>::max();

Value describe_edition(const game::Edition& edition) {
  const game::Manifest& manifest = edition.game->manifest();
  Array commands;
  for (const std::string& name : manifest.commands) {
    const game::CommandSpec& spec = *edition.game->find_command(name);
    commands.emplace_back(Map{{"name", name},
                              {"admin", spec.admin},
                              {"input", spec.input ? game::to_declaration(*spec.input) : Value()}});
  }
  return Map{{"id", manifest.id},
             {"version", manifest.version},
             {"hash", edition.stamp.hash},
             {"deployed_at", edition.origin.empty() ? Value(edition.stamp.release) : Value()},
             {"slots", manifest.slots},
             {"commands", std::move(commands)}};
}

Value describe_release(const Release& release, bool changed) {
  return Map{{"game", release.game},
             {"version", release.version},
             {"hash", release.hash},
             {"deployed_at", release.release},
             {"changed", changed}};
}

class CodeKind final : public DeclaredKind {
 public:
  explicit CodeKind(const KindContext& context)
      : DeclaredKind(context),
        config_(&context.node.config),
        games_(&context.node.games),
        load_(&context.node.load_code),
        store_(context.rows) {}

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    return store_.restore(bytes);
  }

  Value poll(const Call& call, Effects& effects) {
    const Value& input = call.input;
    const Millis now = steady_now();
    std::erase_if(reports_,
                  [&](const auto& node) { return now - node.second.at > code_report_lifetime; });
    reports_[input["node"].as<std::string>()] = {input["games"], now};
    effects.unconfirmed = input["confirm"] != Value(true);
    return Map{{"releases", Binary{pack(store_.releases())}}};
  }

  Result<Value> read(const Call& call) {
    const Value& input = call.input;
    Result<std::string> data =
        store_.read_piece(static_cast<std::uint64_t>(input["blob"].as<std::int64_t>()),
                          static_cast<std::uint64_t>(input["piece"].as<std::int64_t>()));
    if (!data) return data.error();
    Map reply;
    reply.emplace("data", Binary{*std::move(data)});
    return reply;
  }

  Result<Value> list(const Call& /*call*/) const {
    if (games_->awaits_deploys()) {
      return not_yet(Awaiting::code, "this node is still getting the deployed games");
    }
    Array games;
    for (const std::string& id : games_->ids()) {
      games.push_back(describe_edition(*games_->edition(id)));
    }
    Map nodes;
    for (const auto& [name, report] : reports_) nodes.emplace(name, report.games);
    return Map{{"games", std::move(games)}, {"nodes", std::move(nodes)}};
  }

  Result<Value> upload(const Call& call, Effects& effects) {
    const Value& input = call.input;
    Fields fields(input);
    const auto number = fields.optional_integer("upload", 1, any_code_number);
    const auto offset = fields.optional_integer("offset", 0, any_code_number).value_or(0);
    std::optional<std::string> data;
    if (const auto* binary = input["data"].get_if<Binary>()) data = binary->bytes;
    if (const auto* text = input["data"].get_if<std::string>()) data = from_base64(*text);
    if (!data || data->empty()) fields.reject("data", "must be binary data, or base64 text");
    if (const Status read = fields.status(); !read) return read.error();
    const Result<CodeBlob> blob =
        store_.append(number, static_cast<std::uint64_t>(offset), *std::move(data), effects.rows);
    if (!blob) return blob.error();
    return Map{{"upload", blob->number}, {"bytes", blob->bytes}};
  }

  Result<Value> deploy(const Call& call, Effects& effects) {
    const Value& input = call.input;
    Fields fields(input);
    const std::optional<std::uint64_t> upload =
        fields.optional_integer("upload", 1, any_code_number);
    if (fields.has("files") == fields.has("upload")) {
      fields.reject("files", R"(or "upload" must be given, and not both)");
    }
    const bool force = fields.optional_flag("force").value_or(false);
    if (const Status read = fields.status(); !read) return read.error();
    if (!upload) return release(game::Bundle::of(input["files"]), {}, force, effects);
    const Result<std::string> bytes = store_.read_upload(*upload);
    if (!bytes) return bytes.error();
    Result<Value> reply = release(game::Bundle::unpack(*bytes), upload, force, effects);
    store_.drop_upload(*upload, effects.rows);
    effects.despite_error = true;
    return reply;
  }

 private:
  struct Report {
    Value games;
    Millis at{0};
  };

  Result<Value> release(const Result<game::Bundle>& bundle, std::optional<std::uint64_t> upload,
                        bool force, Effects& effects) {
    if (!bundle) return bundle.error();
    if (bundle->is_native() && !config_->scripts.allow_native_deploy) return native_deploy_is_off();
    const Result<game::GamePtr> game = (*load_)(*bundle);
    if (!game) return game.error();
    Release next{(*game)->manifest().id, (*game)->manifest().version, bundle->hash()};
    const Release* current = store_.release_of(next.game);
    const Result<game::Edition> running = games_->edition(next.game);
    // Under `tenure dev` a saved file may have taken the place of the release.
    const bool is_overridden = running && !running->origin.empty();
    if (current != nullptr && current->hash == next.hash && !force && !is_overridden) {
      return describe_release(*current, false);
    }
    if (current == nullptr && store_.releases().size() >= max_deployed_games) {
      return Error{Code::too_large,
                   "a cluster holds " + std::to_string(max_deployed_games) + " deployed games"};
    }
    const std::int64_t least = current != nullptr ? current->version
                               : running          ? running->game->manifest().version
                                                  : 0;
    if (next.version < least && !force) return goes_back(next, least);
    if (running && running->game->manifest().saves_chunks && !(*game)->manifest().saves_chunks &&
        !force) {
      return Error{
          Code::bad_request,
          "this \"save\" would delete the chunks of each world of the game " + quote(next.game) +
              R"( when it next empties; use "player+chunks" to keep them, or force the deploy)"};
    }
    next.drops_chunks = !(*game)->manifest().saves_chunks &&
                        (force || (current != nullptr && current->drops_chunks));
    if (!upload) {
      const Result<CodeBlob> blob = store_.append({}, 0, bundle->pack(), effects.rows);
      if (!blob) return blob.error();
      upload = blob->number;
    }
    return describe_release(store_.publish(std::move(next), *upload, effects.now, effects.rows),
                            true);
  }

  static Error goes_back(const Release& next, std::int64_t least) {
    return {Code::bad_request,
            "this is version " + std::to_string(next.version) + " of the game " + quote(next.game) +
                ", and worlds may have migrated to version " + std::to_string(least) +
                "; make it version " + std::to_string(least + 1) +
                " with a migrate that goes back, or force it, which pauses those worlds"};
  }

  const config::Config* config_;
  const game::Catalog* games_;
  const game::BundleLoader* load_;
  CodeStore store_;
  std::map<NodeName, Report> reports_;
};

std::string describe_code(const ActorId& /*actor*/) {
  return "the deployed code";
}

ActorId address_code(Addressing& /*request*/) {
  return code_actor();
}

}  // namespace

const KindSpec* code_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec =
      declare_kind<CodeKind>(kinds::code, describe_code, address_code,
                             {
                                 {calls::poll_code, read, engine, &CodeKind::poll},
                                 {calls::read_code, read, engine, &CodeKind::read},
                                 {"admin.games", read, admin, &CodeKind::list},
                                 {"admin.upload", write, admin, &CodeKind::upload},
                                 {"admin.deploy", write, admin, &CodeKind::deploy},
                             },
                             {}, {.is_always_active = true});
  return &spec;
}

}  // namespace tenure::actors
