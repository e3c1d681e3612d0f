// What an operator must change for a failed call to etcd to work. Empty where the failure may be
// an outage. Pure.
#pragma once

#include <string_view>

namespace tenure::lease {

// `result` is libcurl's code, and `cause` its words.
std::string_view fix_for_connection(int result, std::string_view cause);
std::string_view fix_for_status(long status, std::string_view body);

}  // namespace tenure::lease
