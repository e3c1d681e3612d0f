// By LD_PRELOAD, kills a process just before its Nth sync, rename or deletion. N is KILL_AT_CALL.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>

namespace {

int count_and_call(long call, auto... arguments) {
  static const char* const given = std::getenv("KILL_AT_CALL");
  // <atomic> would bring in the C library's own declarations of the functions below.
  static long calls = 0;
  const long number = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
  if (given != nullptr && number == std::atol(given)) kill(getpid(), SIGKILL);
  return static_cast<int>(syscall(call, arguments...));
}

}  // namespace

extern "C" int fsync(int fd) {
  return count_and_call(SYS_fsync, fd);
}

extern "C" int fdatasync(int fildes) {
  return count_and_call(SYS_fdatasync, fildes);
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return count_and_call(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

extern "C" int remove(const char* name) noexcept {
  return count_and_call(SYS_unlinkat, AT_FDCWD, name, 0) == 0 ? 0 : rmdir(name);
}
