// Stands between the store and the kernel in an unchanged `tenure`, by LD_PRELOAD. It notes what
// each of the store's files has that is not synced, and stalls or fails calls when told to. For any
// thread, but for one at a time on each file, which is how the store uses them.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "tests/chaos/disk/protocol.hpp"

namespace tenure::chaos {
namespace {

const volatile DiskCondition* shared_condition = nullptr;

int open_shared(const std::string& name, int flags) {
  const char* folder = std::getenv(disk_variable);
  if (folder == nullptr) std::abort();
  const int file = open((folder + ("/" + name)).c_str(), flags | O_CLOEXEC, 0600);
  if (file < 0) std::abort();
  return file;
}

[[gnu::constructor]] void map_condition() {
  const int file = open_shared(condition_file, O_RDONLY);
  void* mapped = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) std::abort();
  shared_condition = static_cast<DiskCondition*>(mapped);
  close(file);
}

// Other libraries may write before this one is set up.
bool disk_is(DiskCondition condition) {
  return shared_condition != nullptr && *shared_condition == condition;
}

// A file or folder of the store.
struct StoreFile {
  std::string path;
  struct stat status{};
};

std::optional<StoreFile> store_file(int file) {
  StoreFile found;
  const char* store = std::getenv(store_variable);
  if (store == nullptr || syscall(SYS_fstat, file, &found.status) != 0) return {};
  if (!S_ISREG(found.status.st_mode) && !S_ISDIR(found.status.st_mode)) return {};
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  if (readlink(link.c_str(), path.data(), path.size() - 1) < 0) return {};
  found.path = path.data();
  if (!found.path.starts_with(store)) return {};
  return found;
}

void change_note(const StoreFile& file, const auto& change) {
  const int note = open_shared(std::to_string(file.status.st_ino), O_RDWR | O_CREAT);
  Unsynced unsynced;
  if (pread(note, &unsynced, sizeof unsynced, 0) < 0) std::abort();
  change(unsynced);
  if (syscall(SYS_pwrite64, note, &unsynced, sizeof unsynced, 0) != sizeof unsynced) std::abort();
  close(note);
}

// Comes before the change, since the node may be killed between the two.
void note_change(const StoreFile& file, std::int64_t written_from) {
  change_note(file, [&](Unsynced& unsynced) {
    // A new file may have the inode of one that was deleted.
    if (unsynced.synced_size < 0 || file.status.st_size == 0) {
      unsynced = {.synced_size = file.status.st_size};
      const int mark = file.path.ends_with(mark_file) ? open(file.path.c_str(), O_RDONLY) : -1;
      if (mark >= 0) {
        auto& bytes = unsynced.synced_bytes;
        if (read(mark, bytes.data(), bytes.size()) < 0) std::abort();
        close(mark);
      }
    }
    unsynced.written_from = std::min(unsynced.written_from, written_from);
  });
}

int fail_with(int error) {
  errno = error;
  return -1;
}

bool is_stalled(const StoreFile& file) {
  return disk_is(DiskCondition::stalled) ||
         (disk_is(DiskCondition::tables_stalled) && file.path.ends_with(".sst")) ||
         (disk_is(DiskCondition::manifest_stalled) &&
          file.path.find("/MANIFEST-") != std::string::npos);
}

void wait_while_stalled(const StoreFile& file) {
  if (!is_stalled(file)) return;
  const int stalls = open_shared(stalls_file, O_WRONLY | O_CREAT | O_APPEND);
  if (syscall(SYS_write, stalls, "w", 1) != 1) std::abort();
  close(stalls);
  while (is_stalled(file)) usleep(2000);
}

int sync_and_note(long call, int descriptor) {
  const std::optional<StoreFile> file = store_file(descriptor);
  if (!file) return static_cast<int>(syscall(call, descriptor));
  wait_while_stalled(*file);
  if (disk_is(DiskCondition::failing)) return fail_with(EIO);
  if (syscall(call, descriptor) != 0) return -1;
  change_note(*file, [](Unsynced& unsynced) { unsynced = {}; });
  return 0;
}

// With no offset it writes at the file's own position.
ssize_t note_and_write(int descriptor, const void* bytes, size_t count,
                       std::optional<off_t> offset) {
  if (const std::optional<StoreFile> file = store_file(descriptor)) {
    if (disk_is(DiskCondition::full)) return fail_with(ENOSPC);
    const bool appends = (fcntl(descriptor, F_GETFL) & O_APPEND) != 0;
    note_change(*file,
                appends ? file->status.st_size : offset.value_or(lseek(descriptor, 0, SEEK_CUR)));
  }
  return offset ? syscall(SYS_pwrite64, descriptor, bytes, count, *offset)
                : syscall(SYS_write, descriptor, bytes, count);
}

int note_and_truncate(int descriptor, off_t size) {
  const std::optional<StoreFile> file = store_file(descriptor);
  if (file && size != file->status.st_size) note_change(*file, Unsynced().written_from);
  return static_cast<int>(syscall(SYS_ftruncate, descriptor, size));
}

}  // namespace
}  // namespace tenure::chaos

extern "C" int fsync(int fd) {
  return tenure::chaos::sync_and_note(SYS_fsync, fd);
}

extern "C" int fdatasync(int fildes) {
  return tenure::chaos::sync_and_note(SYS_fdatasync, fildes);
}

extern "C" ssize_t write(int fd, const void* buf, size_t n) {
  return tenure::chaos::note_and_write(fd, buf, n, std::nullopt);
}

extern "C" ssize_t pwrite(int fd, const void* buf, size_t n, off_t offset) {
  return tenure::chaos::note_and_write(fd, buf, n, offset);
}

extern "C" int ftruncate(int fd, off_t length) noexcept {
  return tenure::chaos::note_and_truncate(fd, length);
}
