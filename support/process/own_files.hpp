// Finds the running program, and the folders that come with it.
#pragma once

#include <filesystem>

#include "wire/error.hpp"

namespace tenure::process {

// Empty if the system does not say.
std::filesystem::path own_program();

// "web", or a folder of the checkout's share/: beside build/tenure, or in share/tenure once
// installed.
Result<std::filesystem::path> shipped_folder(const std::string& name);

}  // namespace tenure::process
