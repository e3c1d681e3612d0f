#include "storage/lease/managed/member_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "wire/text.hpp"

namespace tenure::lease {

Result<MemberLog> MemberLog::open(const std::filesystem::path& file) {
  std::error_code failure;
  std::filesystem::create_directories(file.parent_path(), failure);
  process::Descriptor output(::open(file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (output.get() >= 0) return MemberLog(file, std::move(output));
  if (!failure) failure.assign(errno, std::generic_category());
  return Error{Code::bad_request, "cannot write " + quote(file.string()) + ": " +
                                      failure.message() +
                                      R"(; set the node's "data" to a folder that it may write)"};
}

void MemberLog::trim() {
  if (size() <= most_bytes) return;
  std::error_code ignored;
  std::filesystem::copy_file(path_, path_.string() + ".1",
                             std::filesystem::copy_options::overwrite_existing, ignored);
  if (ftruncate(descriptor(), 0) == 0) marked_ = 0;
}

std::string MemberLog::since_mark() const {
  constexpr std::uintmax_t longest = std::uintmax_t{64} << 10U;
  const std::uintmax_t end = size();
  std::string text(std::min(longest, end - std::min(marked_, end)), '\0');
  const ssize_t read =
      pread(descriptor(), text.data(), text.size(), static_cast<off_t>(end - text.size()));
  text.resize(std::max<ssize_t>(read, 0));
  return text;
}

std::uintmax_t MemberLog::size() const {
  struct stat status{};
  return fstat(descriptor(), &status) == 0 ? status.st_size : 0;
}

}  // namespace tenure::lease
