#include "game/code/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

namespace tenure::game {
namespace {

Result<void*> open_library(const std::string& path, const std::filesystem::path& shown) {
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  std::string cause = dlerror();
  if (cause.starts_with(path + ": ")) cause.erase(0, path.size() + 2);
  return file_error(shown, "cannot load it: " + cause);
}

Result<GamePtr> game_in_library(void* library, const std::filesystem::path& shown) {
  const auto* exported = static_cast<const Export*>(dlsym(library, "tenure_game_export"));
  if (exported == nullptr) {
    return file_error(shown, "it is not a game; add TENURE_GAME(YourClass);");
  }
  if (exported->abi != abi_version) {
    return file_error(shown, "it was built for game ABI " + std::to_string(exported->abi) +
                                 ", and this program has " + std::to_string(abi_version) +
                                 "; rebuild it against this version's headers");
  }
  try {
    return GamePtr(exported->make());
  } catch (const std::exception& error) {
    return file_error(shown, error.what());
  } catch (...) {
    return file_error(shown, "its constructor threw something other than an exception");
  }
}

// The dynamic loader maps such a file without complaint, and dies of SIGBUS on reading it.
bool is_cut_short(std::string_view image) {
  Elf64_Ehdr header{};
  if (image.size() < sizeof header || !image.starts_with(ELFMAG "\2")) return false;
  std::memcpy(&header, image.data(), sizeof header);
  const auto lacks = [&](std::uint64_t offset, std::uint64_t bytes) {
    return offset > image.size() || bytes > image.size() - offset;
  };
  if (lacks(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr))) return true;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    std::memcpy(&segment, image.data() + header.e_phoff + (i * sizeof segment), sizeof segment);
    if (lacks(segment.p_offset, segment.p_filesz)) return true;
  }
  return false;
}

// The descriptor stays open: the loader knows a library by its path, which must not come again.
Result<void*> open_image(std::string_view image, const std::string& name) {
  const int descriptor = memfd_create("game", MFD_CLOEXEC);
  const auto failure = [&](Error error) {
    if (descriptor >= 0) close(descriptor);
    return error;
  };
  while (!image.empty()) {
    const ssize_t written = descriptor < 0 ? -1 : write(descriptor, image.data(), image.size());
    if (written < 0) {
      return failure(file_error(name, "cannot load it: " + std::generic_category().message(errno)));
    }
    image.remove_prefix(static_cast<std::size_t>(written));
  }
  // Not /proc/self, which a debugger would read as its own.
  const std::string process = std::filesystem::read_symlink("/proc/self");
  Result<void*> library =
      open_library("/proc/" + process + "/fd/" + std::to_string(descriptor), name);
  return library ? library : failure(library.error());
}

}  // namespace

Result<GamePtr> load_library(const std::filesystem::path& file) {
  std::error_code ignored;
  const Result<void*> library = open_library(std::filesystem::absolute(file, ignored), file);
  if (!library) return library.error();
  return game_in_library(*library, file);
}

Result<GamePtr> load_library(const Bundle& bundle) {
  static std::mutex mutex;
  static std::map<std::string, void*> loaded;
  const std::string& name = bundle.main_file();
  const std::string& image = bundle.files().at(name);
  const std::string hash = bundle.hash();
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(hash)) {
    if (is_cut_short(image)) return file_error(name, "it is cut short; build or copy it again");
    if (loaded.size() >= max_loaded_libraries) {
      return file_error(name, "this node has loaded " + std::to_string(max_loaded_libraries) +
                                  " libraries, and can unload none; restart it");
    }
    const Result<void*> library = open_image(image, name);
    if (!library) return library.error();
    loaded.emplace(hash, *library);
  }
  return game_in_library(loaded.at(hash), name);
}

}  // namespace tenure::game
