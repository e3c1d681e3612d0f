#include "support/process/own_files.hpp"

#include "wire/text.hpp"

namespace tenure::process {

std::filesystem::path own_program() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

Result<std::filesystem::path> shipped_folder(const std::string& name) {
  const std::filesystem::path beside = own_program().parent_path();
  for (const std::filesystem::path& place : {beside, beside / "../share/tenure"}) {
    std::error_code absent;
    std::filesystem::path found = std::filesystem::canonical(place / name, absent);
    if (std::filesystem::is_directory(found, absent)) return found;
  }
  return Error{Code::unavailable, "there is no share/tenure/" + name + " near " +
                                      quote(beside.string()) +
                                      "; run the program where it was built or installed"};
}

}  // namespace tenure::process
