#include "game/script/loader.hpp"

#include "game/script/definition/definition.hpp"
#include "game/world/host.hpp"

namespace tenure::game::script {
namespace {

// `folder` goes before the position in an error.
Result<GamePtr> load_game(const std::shared_ptr<VmPool>& pool, const std::string& folder) {
  const auto failure = [&](Code code, const std::string& message) {
    return Error{code, one_line(folder + message)};
  };
  const Result<Description> description = pool->describe();
  if (!description) return failure(description.error().code, description.error().message);
  try {
    return read_game(Table(*description, pool));
  } catch (const Fault& fault) {
    return failure(fault.code(), fault.what());
  }
}

}  // namespace

ScriptLoader loader(Language language, const Limits& limits, Log log) {
  return [language, limits, log = std::move(log)](const std::filesystem::path& file,
                                                  const std::filesystem::path& modules) {
    const Sources sources(file, modules);
    // The operator gets the whole path. Players, who see errors of calls, do not.
    return load_game(std::make_shared<VmPool>(language, sources, limits, log),
                     sources.games_folder() / "");
  };
}

BundleLoader bundle_loader(Language language, const Limits& limits, Log log) {
  return [language, limits, log = std::move(log)](const Bundle& bundle) -> Result<GamePtr> {
    if (bundle.is_native()) return load_library(bundle);
    return load_game(std::make_shared<VmPool>(language, Sources(bundle), limits, log), "");
  };
}

}  // namespace tenure::game::script
