// Certificates for mutual TLS on loopback, made by the `openssl` program.
#pragma once

#include "tests/support/sandbox.hpp"

namespace tenure::testing {

// Writes a new authority's ca.pem, and node.pem and node.key, which it has signed for localhost
// and 127.0.0.1. Throws std::runtime_error if that fails.
void make_certificates(const TempDir& folder);

}  // namespace tenure::testing
