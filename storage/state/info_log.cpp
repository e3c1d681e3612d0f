#include "storage/state/info_log.hpp"

#include <rocksdb/env.h>
#include <array>
#include <cstdio>
#include <ctime>
#include <mutex>

namespace tenure::storage {
namespace {

constexpr long longest_info_log = 4L << 20;

class InfoLog final : public rocksdb::Logger {
 public:
  explicit InfoLog(const std::filesystem::path& directory)
      : Logger(rocksdb::INFO_LEVEL), path_(directory / "LOG") {}

  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override {
    const std::scoped_lock lock(mutex_);
    if (file_ && std::ftell(file_.get()) > longest_info_log) {
      file_.reset();
      std::rename(path_.c_str(), (path_ + ".1").c_str());
    }
    if (!file_) file_.reset(std::fopen(path_.c_str(), "ae"));
    if (!file_) return;
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> stamp{};
    std::strftime(stamp.data(), stamp.size(), "%F %T ", localtime_r(&now, &parts));
    std::fputs(stamp.data(), file_.get());
    std::vfprintf(file_.get(), format, arguments);
    std::fputc('\n', file_.get());
    std::fflush(file_.get());
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string path_;
  std::mutex mutex_;
  std::unique_ptr<std::FILE, Closer> file_;
};

class NoInfoLog final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

}  // namespace

std::shared_ptr<rocksdb::Logger> no_info_log() {
  return std::make_shared<NoInfoLog>();
}

std::shared_ptr<rocksdb::Logger> open_info_log(const std::filesystem::path& directory) {
  return std::make_shared<InfoLog>(directory);
}

}  // namespace tenure::storage
