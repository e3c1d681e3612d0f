// What an operator must change for a failed call to etcd to work. Empty where the failure may be
// an outage. Pure.
#pragma once

#include <string_view>

#include "support/curl/loop.hpp"

namespace tenure::lease {

std::string_view fix_for_connection(curl::Fault fault, std::string_view cause);
std::string_view fix_for_status(long status, std::string_view body);

}  // namespace tenure::lease
