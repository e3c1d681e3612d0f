#include "storage/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "storage/layout.hpp"
#include "wire/text.hpp"

namespace tenure::storage {
namespace {

// How the kernel reports a bad sector, and file systems a bad checksum or structure of their own.
bool means_damage(int error) {
  return error == EIO || error == EBADMSG || error == EUCLEAN;
}

}  // namespace

File::File(Path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0644)) {
  if (descriptor() >= 0) return;
  if (errno == ENOENT && (flags & O_CREAT) == 0) throw Damage(path_.string() + " is missing");
  fail("open");
}

void File::fail(const char* verb) const {
  const std::string cause = std::generic_category().message(errno);
  throw DiskFailure(std::string("cannot ") + verb + " " + path_.string() + ": " + cause);
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor(), &status) != 0) fail("measure");
  return static_cast<std::uint64_t>(status.st_size);
}

std::string File::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        ::pread(descriptor(), &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got < 0 && means_damage(errno)) {
      throw Damage(path_.string() + " is unreadable at byte " + std::to_string(offset + done));
    }
    if (got < 0 && errno != EINTR) fail("read");
    if (got == 0) bytes.resize(done);
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return bytes;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put =
        ::pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno != EINTR) fail("write");
    if (put < 0) continue;
    bytes.remove_prefix(static_cast<std::size_t>(put));
    offset += static_cast<std::size_t>(put);
  }
}

void File::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor(), static_cast<off_t>(size)) != 0) fail("shorten");
}

void File::sync() const {
  if (::fsync(descriptor()) != 0) fail("sync");
}

std::string read_whole(const Path& file) {
  const File opened(file, O_RDONLY);
  return opened.read(0, opened.size());
}

void replace_file(const Path& file, std::string_view bytes) {
  const File draft(Path(file) += ".new", O_WRONLY | O_CREAT | O_TRUNC);
  draft.write(0, bytes);
  draft.sync();
  rename_durably(draft.path(), file);
}

void sync_folder(const Path& folder) {
  File(folder, O_RDONLY).sync();
}

void make_folders(const Path& folder) {
  const Path whole = std::filesystem::absolute(folder);
  if (std::filesystem::is_directory(whole)) return;
  make_folders(whole.parent_path());
  std::filesystem::create_directory(whole);
  sync_folder(whole.parent_path());
}

void rename_durably(const Path& from, const Path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw DiskFailure("cannot rename " + from.string() + " to " + to.string() + ": " + cause);
  }
  sync_folder(std::filesystem::absolute(to).parent_path());
}

std::uint64_t seal(std::string& bytes, std::uint64_t seed) {
  const std::uint64_t hash = chained_hash(seed, bytes);
  append_number(bytes, hash);
  return hash;
}

std::optional<std::string_view> unsealed(std::string_view bytes, std::uint64_t seed) {
  if (bytes.size() < sizeof(std::uint64_t)) return std::nullopt;
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
  if (chained_hash(seed, body) != read_number(bytes.substr(body.size()))) return std::nullopt;
  return body;
}

}  // namespace tenure::storage
