// What an earlier build answered, kept beside the data that it wrote.
#pragma once

#include <filesystem>

#include "clients/cpp/client.hpp"

namespace tenure::testing {

// Each line of the file is {user, op, fields, result}. Asks each again, and gives their number.
int check_recorded_answers(const client::Url& url, const std::filesystem::path& file,
                           const std::string& token = "");

}  // namespace tenure::testing
