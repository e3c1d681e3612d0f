// The members of an etcd, as one of them lists them at /members on its peer port. That answers
// without a quorum, which the client port does not.
#pragma once

#include "wire/value.hpp"

namespace tenure::lease {

struct Listed {
  std::uint64_t id = 0;
  // Empty from when it is added until it has run.
  std::string name;
  std::string peer_url;
  bool has_run = false;
};

std::vector<Listed> members_in(const Value& answer);

}  // namespace tenure::lease
