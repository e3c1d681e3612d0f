#include "storage/store_folder.hpp"

#include <fcntl.h>
#include <array>
#include <bit>
#include <fstream>

#include "storage/layout.hpp"
#include "storage/migrate/format_2.hpp"
#include "wire/record.hpp"

namespace tenure::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::array node_files{"NODE", "NODE.copy"};
constexpr const char* unfinished_file = "NEW";
constexpr std::string_view state_folder_prefix = "state-";

std::optional<std::uint64_t> read_format(const Path& folder) {
  std::uint64_t version = 0;
  return std::ifstream(folder / "FORMAT") >> version ? std::optional(version) : std::nullopt;
}

void write_format(const Path& folder) {
  replace_file(folder / "FORMAT", std::to_string(format_version) + '\n');
}

bool is_own_file(const std::string& name) {
  return name.starts_with("NODE") || name.starts_with("SYNCED") || name.starts_with("log-") ||
         name.starts_with(state_folder_prefix);
}

std::vector<Path> files_named(const Path& folder, const auto& is_wanted) {
  std::vector<Path> found;
  if (!fs::is_directory(folder)) return found;
  for (const Path& file : fs::directory_iterator(folder)) {
    if (is_wanted(file.filename().string())) found.push_back(file);
  }
  std::ranges::sort(found);
  return found;
}

std::string node_bytes(const NodeFile& node) {
  std::string bytes = pack(node);
  seal(bytes);
  return bytes;
}

std::string bytes_if_readable(const Path& file) try {
  return read_whole(file);
} catch (const Damage&) {
  return "";
}

// FORMAT has no checksum, and NODE has.
bool is_flipped_format(const Path& folder, std::uint64_t version) try {
  return std::has_single_bit(version ^ format_version) &&
         StoreFolder::read_node(folder).format == format_version;
} catch (const Damage&) {
  return false;
}

}  // namespace

Result<std::shared_ptr<StoreFolder>> StoreFolder::lock(const Path& folder) {
  const std::optional<std::uint64_t> version = read_format(folder);
  if (version > format_version && !is_flipped_format(folder, *version)) {
    return Error{Code::corrupt, folder.string() + " has format " + std::to_string(*version) +
                                    ", and this build reads formats up to " +
                                    std::to_string(format_version) + "; use a newer tenure"};
  }
  make_folders(folder);
  // Builds of every format lock this file.
  File file(folder / "LOCK", O_RDWR | O_CREAT);
  struct flock whole{};
  whole.l_type = F_WRLCK;
  if (::fcntl(file.descriptor(), F_OFD_SETLK, &whole) == 0) {
    return std::make_shared<StoreFolder>(folder, std::move(file));
  }
  if (errno != EAGAIN && errno != EACCES) file.fail("lock");
  return Error{Code::unavailable, folder.string() +
                                      " is in use by another process; stop it, or "
                                      "use another data directory"};
}

// One flipped bit turns the 3 in FORMAT into a 2 or a 1, so that alone decides nothing.
StoreFolder::Holds StoreFolder::contents_of(const Path& folder) {
  const bool is_current = read_format(folder) == format_version;
  if (!is_current && !files_named(folder, is_format_2_data).empty()) return Holds::older_format;
  if (fs::exists(folder / unfinished_file)) return Holds::nothing;
  return is_current || !files_named(folder, is_own_file).empty() ? Holds::store : Holds::nothing;
}

NodeFile StoreFolder::read_node(const Path& folder) {
  for (const char* name : node_files) {
    const std::string bytes = bytes_if_readable(folder / name);
    if (Result<NodeFile> node = unpack<NodeFile>(unsealed(bytes).value_or(""))) return *node;
  }
  throw Damage((folder / node_files[0]).string() + " and its copy are damaged or missing");
}

void StoreFolder::write_node(const NodeFile& node) const {
  const std::string bytes = node_bytes(node);
  for (const char* name : node_files) {
    if (bytes_if_readable(path_ / name) != bytes) replace_file(path_ / name, bytes);
  }
}

void StoreFolder::begin() const {
  replace_file(path_ / unfinished_file, "");
  for (const Path& file : files_named(path_, is_own_file)) fs::remove_all(file);
}

// Without NEW, a migration is still unfinished for as long as FORMAT is the old one.
void StoreFolder::finish() const {
  fs::remove(path_ / unfinished_file);
  sync_folder(path_);
  write_format(path_);
}

void StoreFolder::tidy(const NodeFile& node) const {
  const std::string state = std::string(state_folder_prefix) + std::to_string(node.generation);
  const std::vector<Path> left = files_named(path_, [&](const std::string& name) {
    return is_format_2_file(name) || (name.starts_with(state_folder_prefix) && name != state);
  });
  for (const Path& file : left) fs::remove_all(file);
  if (!left.empty()) sync_folder(path_);
  if (read_format(path_) != format_version) write_format(path_);
  write_node(node);
}

Path set_aside(const Path& store) {
  for (int number = 1;; ++number) {
    const Path aside = Path(store) += ".damaged-" + std::to_string(number);
    if (fs::exists(aside)) continue;
    rename_durably(store, aside);
    return aside;
  }
}

std::vector<Path> stores_set_aside(const Path& store) {
  const std::string prefix = store.filename().string() + ".damaged-";
  return files_named(fs::absolute(store).parent_path(),
                     [&](const std::string& name) { return name.starts_with(prefix); });
}

}  // namespace tenure::storage
