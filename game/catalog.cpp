#include "game/catalog.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "game/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

namespace fs = std::filesystem;

Error file_error(const fs::path& file, std::string_view cause) {
  return {Code::script_error, one_line(file.string() + ": " + std::string(cause))};
}

// Sorted, so that every node reports the same first error.
Result<std::vector<fs::path>> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code failure;
  for (fs::directory_iterator at(folder, failure); !failure && at != fs::directory_iterator();
       at.increment(failure)) {
    if (!at->path().filename().string().starts_with('.')) entries.push_back(at->path());
  }
  if (failure) return file_error(folder, "cannot read the folder of games: " + failure.message());
  std::ranges::sort(entries);
  return entries;
}

}  // namespace

Result<GamePtr> load_library(const fs::path& file) {
  std::error_code ignored;
  // Never closed: worlds, and exceptions in flight, may point into it.
  void* library = dlopen(fs::absolute(file, ignored).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return file_error(file, std::string("cannot load it: ") + dlerror());
  const auto* exported = static_cast<const Export*>(dlsym(library, "tenure_game_export"));
  if (exported == nullptr) return file_error(file, "it is not a game; add TENURE_GAME(YourClass);");
  if (exported->abi != abi_version) {
    return file_error(file, "it was built for game ABI " + std::to_string(exported->abi) +
                                ", and this program has " + std::to_string(abi_version) +
                                "; rebuild it against this version's headers");
  }
  try {
    return GamePtr(exported->make());
  } catch (const std::exception& error) {
    return file_error(file, error.what());
  } catch (...) {
    return file_error(file, "its constructor threw something other than an exception");
  }
}

Result<Catalog> Catalog::load(const fs::path& folder, const ScriptLoader& load_script) {
  const Result<std::vector<fs::path>> entries = visible_entries(folder);
  if (!entries) return entries.error();
  Catalog catalog;
  for (const fs::path& entry : *entries) {
    std::error_code ignored;
    const bool is_folder = fs::is_directory(entry, ignored);
    const fs::path file = is_folder ? entry / "game.lua" : entry;
    const bool is_script = file.extension() == ".lua";
    if (!fs::is_regular_file(file, ignored) || (!is_script && file.extension() != ".so")) continue;
    Result<GamePtr> game =
        is_script ? load_script(file, is_folder ? entry : fs::path()) : load_library(file);
    if (!game) return game.error();
    if (const Status added = catalog.add(std::move(*game), file.string()); !added) {
      return added.error();
    }
  }
  return catalog;
}

Status Catalog::add(GamePtr game, std::string origin) {
  const std::string id = game->manifest().id;
  if (const auto taken = games_.find(id); taken != games_.end()) {
    return file_error(origin, "the game id " + quote(id) + " is also that of " +
                                  taken->second.origin + "; change one of them");
  }
  games_.emplace(id, Entry{std::move(game), std::move(origin)});
  return {};
}

Result<GamePtr> Catalog::find(std::string_view id) const {
  if (const auto found = games_.find(id); found != games_.end()) return found->second.game;
  return Error{Code::unknown_game,
               "there is no game " + quote(id) + "; this server has " + list_names(ids())};
}

std::vector<std::string> Catalog::ids() const {
  std::vector<std::string> ids;
  ids.reserve(games_.size());
  for (const auto& [id, entry] : games_) ids.push_back(id);
  return ids;
}

}  // namespace tenure::game
