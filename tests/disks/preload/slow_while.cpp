// By LD_PRELOAD, makes each sync take 900 ms longer for as long as the file SLOW_WHILE exists.
#include <sys/syscall.h>
#include <unistd.h>
#include <cstdlib>

namespace {

constexpr useconds_t slow_sync_micros = 900'000;

int sync_at_pace(long call, int file) {
  static const char* const sign = std::getenv("SLOW_WHILE");
  if (sign != nullptr && access(sign, F_OK) == 0) usleep(slow_sync_micros);
  return static_cast<int>(syscall(call, file));
}

}  // namespace

extern "C" int fsync(int fd) {
  return sync_at_pace(SYS_fsync, fd);
}

extern "C" int fdatasync(int fildes) {
  return sync_at_pace(SYS_fdatasync, fildes);
}
