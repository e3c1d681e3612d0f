#include "actors/kinds/code/deployer.hpp"

#include <algorithm>

#include "wire/fields.hpp"
#include "wire/text.hpp"

namespace tenure::actors {

namespace {

constexpr std::size_t longest_deploy_name = 64;

Value describe_release(const Release& release) {
  return Map{{"game", release.game},
             {"version", release.version},
             {"hash", release.hash},
             {"deployed_at", release.release}};
}

Map describe_deploy(const Deploy& deploy) {
  Array games;
  for (const Release& release : deploy.releases) games.push_back(describe_release(release));
  return {{"deploy", deploy.number},
          {"name", deploy.name.empty() ? Value() : deploy.name},
          {"at", deploy.at},
          {"back_to", deploy.back_to != 0 ? Value(deploy.back_to) : Value()},
          {"games", std::move(games)}};
}

bool has_same_code(const Deploy& one, const Deploy& other) {
  return std::ranges::is_permutation(one.releases, other.releases, {}, &Release::hash,
                                     &Release::hash);
}

std::vector<std::uint64_t> uploads_named(Fields& fields) {
  std::vector<std::uint64_t> uploads;
  if (const auto one = fields.optional_integer("upload", 1, INT32_MAX)) uploads.push_back(*one);
  for (const Value& item : items_in(fields.any("uploads"))) {
    const auto* number = item.get_if<std::int64_t>();
    uploads.push_back(number != nullptr ? *number : 0);
  }
  if (fields.has("uploads") && (uploads.empty() || uploads.size() > max_deployed_games)) {
    fields.reject("uploads", "must list the numbers of 1 to " + std::to_string(max_deployed_games) +
                                 " uploads");
  }
  if (std::ranges::count(
          std::array{fields.has("files"), fields.has("upload"), fields.has("uploads")}, true) !=
      1) {
    fields.reject("files", R"(or "upload" or "uploads" must be given, and only one of them)");
  }
  return uploads;
}

Error goes_back(const game::Manifest& next, std::int64_t least) {
  return {Code::bad_request,
          "this is version " + std::to_string(next.version) + " of the game " + quote(next.id) +
              ", and worlds may have migrated to version " + std::to_string(least) +
              "; make it version " + std::to_string(least + 1) +
              " with a migrate that goes back, or force it, which pauses those worlds"};
}

}  // namespace

Result<Value> Deployer::deploy(const Call& call, Effects& effects) {
  Fields fields(call.input);
  const std::vector<std::uint64_t> uploads = uploads_named(fields);
  Plan plan{{.name = fields.optional_id("name", longest_deploy_name).value_or("")},
            fields.optional_flag("force").value_or(false)};
  if (fields.has("name") && plan.deploy.name.find_first_not_of("0123456789") == std::string::npos) {
    fields.reject("name", "must have more than digits, since each deploy has a number");
  }
  if (const Status read = fields.status(); !read) return read.error();

  const Status planned = uploads.empty() ? add_files(plan, call.input["files"], effects.rows)
                                         : add_uploads(plan, uploads);
  Result<Value> reply =
      planned ? Result<Value>(publish(std::move(plan.deploy), effects)) : planned.error();
  for (const std::uint64_t upload : uploads) store_->drop_upload(upload, effects.rows);
  effects.despite_error = !uploads.empty();
  if (!reply || fields.has("uploads")) return reply;
  Value only = (*reply)["games"][std::size_t{0}];
  only.as<Map>().emplace("deploy", (*reply)["deploy"]);
  return only;
}

Result<Value> Deployer::roll_back(const Call& call, Effects& effects) {
  Fields fields(call.input);
  const bool is_number = fields.any("to").number().has_value();
  const std::string name =
      is_number ? std::to_string(fields.optional_integer("to", 1, INT64_MAX).value_or(0))
                : fields.id("to", longest_deploy_name);
  Plan plan{.force = fields.optional_flag("force").value_or(false)};
  if (const Status read = fields.status(); !read) return read.error();
  const Deploy* earlier = store_->find_deploy(name);
  if (earlier == nullptr) {
    return Error{Code::not_retained, "there is no deploy " + quote(name) + " among the last " +
                                         std::to_string(max_kept_deploys) +
                                         "; `tenure rollback` lists them"};
  }
  plan.deploy.back_to = earlier->number;
  for (const Release& release : earlier->releases) {
    if (const Status added = add_blob(plan, release.blob); !added) return added.error();
  }
  return publish(std::move(plan.deploy), effects);
}

Value Deployer::list() const {
  const auto runs = [this](const Release& release) {
    return store_->release_of(release.game)->hash == release.hash;
  };
  Array deploys;
  for (const Deploy& deploy : store_->deploys()) {
    Map shown = describe_deploy(deploy);
    shown.emplace("current", std::ranges::all_of(deploy.releases, runs));
    deploys.emplace_back(std::move(shown));
  }
  return Map{{"deploys", std::move(deploys)}};
}

Status Deployer::add_uploads(Plan& plan, const std::vector<std::uint64_t>& uploads) const {
  for (const std::uint64_t upload : uploads) {
    const Result<CodeBlob> blob = store_->find_upload(upload);
    if (Status added = blob ? add_blob(plan, *blob) : blob.error(); !added) return added;
  }
  return check_name(plan.deploy);
}

Status Deployer::add_files(Plan& plan, const Value& files, RowWrites& writes) const {
  const Result<game::Bundle> bundle = game::Bundle::of(files);
  Status status = bundle ? add(plan, *bundle, {}) : bundle.error();
  if (status) status = check_name(plan.deploy);
  if (!status || plan.deploy.releases.front().release != 0) return status;
  const Result<CodeBlob> blob = store_->append({}, 0, bundle->pack(), writes);
  if (!blob) return blob.error();
  plan.deploy.releases.front().blob = *blob;
  return {};
}

Status Deployer::add_blob(Plan& plan, const CodeBlob& blob) const {
  const Result<std::string> bytes = store_->read(blob);
  const Result<game::Bundle> bundle = bytes ? game::Bundle::unpack(*bytes) : bytes.error();
  return bundle ? add(plan, *bundle, blob) : bundle.error();
}

Status Deployer::add(Plan& plan, const game::Bundle& bundle, const CodeBlob& blob) const {
  if (bundle.is_native() && !node_->config.scripts.allow_native_deploy)
    return native_deploy_is_off();
  const Result<game::GamePtr> game = node_->load_code(bundle);
  if (!game) return game.error();
  const game::Manifest& manifest = (*game)->manifest();
  std::vector<Release>& releases = plan.deploy.releases;
  if (std::ranges::count(releases, manifest.id, &Release::game) > 0) {
    return game::file_error(bundle.main_file(),
                            "another game of this deploy has the id " + quote(manifest.id));
  }
  const Release* current = store_->release_of(manifest.id);
  const Result<game::Edition> running = node_->games.edition(manifest.id);
  // Under `tenure dev` a saved file may have taken the place of the release.
  const bool is_overridden = running && !running->origin.empty();
  if (current != nullptr && current->hash == bundle.hash() && !plan.force && !is_overridden) {
    releases.push_back(*current);
    return {};
  }
  if (Status safe = plan.force ? Status() : check_is_safe(manifest); !safe) return safe;
  releases.push_back(
      {manifest.id, manifest.version, bundle.hash(), 0, blob,
       !manifest.saves_chunks && (plan.force || (current != nullptr && current->drops_chunks)),
       manifest.saves_players ? manifest.profile : ""});
  const auto is_new = [this](const Release& release) {
    return store_->release_of(release.game) == nullptr;
  };
  if (store_->releases().size() + std::ranges::count_if(releases, is_new) <= max_deployed_games)
    return {};
  return Error{Code::too_large,
               "a cluster holds " + std::to_string(max_deployed_games) + " deployed games"};
}

Status Deployer::check_is_safe(const game::Manifest& next) const {
  const Release* current = store_->release_of(next.id);
  const Result<game::GamePtr> running = node_->games.find(next.id);
  const game::Manifest& before = running ? (*running)->manifest() : next;
  const std::int64_t least = current != nullptr ? current->version : before.version;
  if (next.version < least) return goes_back(next, least);
  if (before.saves_chunks && !next.saves_chunks) {
    return Error{
        Code::bad_request,
        "this \"save\" would delete the chunks of each world of the game " + quote(next.id) +
            R"( when it next empties; use "player+chunks" to keep them, or force the deploy)"};
  }
  std::string profile = current != nullptr ? current->profile : "";
  if (profile.empty() && before.saves_players) profile = before.profile;
  if (!profile.empty() && next.saves_players && profile != next.profile) {
    return Error{Code::bad_request, "the players of the game " + quote(next.id) +
                                        " would lose sight of their profile " + quote(profile) +
                                        R"(; keep that name as "profile", or force the deploy)"};
  }
  return {};
}

Status Deployer::check_name(const Deploy& deploy) const {
  const Deploy* named = deploy.name.empty() ? nullptr : store_->find_deploy(deploy.name);
  if (named == nullptr || has_same_code(*named, deploy)) return {};
  return Error{Code::bad_request, "deploy " + std::to_string(named->number) + " has the name " +
                                      quote(deploy.name) + ", and other code; choose another name"};
}

// One that is sent again makes no second entry.
Value Deployer::publish(Deploy deploy, Effects& effects) {
  if (const Deploy* named = deploy.name.empty() ? nullptr : store_->find_deploy(deploy.name)) {
    deploy.back_to = named->number;
    deploy.name.clear();
  }
  std::vector<bool> changed;
  changed.reserve(deploy.releases.size());

  for (const Release& release : deploy.releases) changed.push_back(release.release == 0);
  const bool is_news = std::ranges::count(changed, true) > 0 || !deploy.name.empty();
  Map shown = describe_deploy(
      is_news ? store_->publish(std::move(deploy), effects.now, effects.rows) : deploy);
  if (!is_news) {
    shown.erase("deploy");
    shown.erase("at");
  }
  for (std::size_t place = 0; place < changed.size(); ++place) {
    shown["games"].as<Array>()[place].as<Map>().emplace("changed",
                                                        static_cast<bool>(changed[place]));
  }
  return shown;
}

}  // namespace tenure::actors
