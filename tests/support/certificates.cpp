#include "tests/support/certificates.hpp"

#include <cstdlib>
#include <stdexcept>

namespace tenure::testing {

void make_certificates(const TempDir& folder) {
  // An authority, and one certificate that all nodes share.
  const std::string script = folder.write("certificates.sh", R"sh(
set -e
cd "$(dirname "$0")"
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
openssl req -x509 $key -days 2 -subj /CN=tenure-ca -keyout ca.key -out ca.pem
openssl req -x509 $key -days 2 -subj /CN=node -CA ca.pem -CAkey ca.key \
  -addext "subjectAltName=DNS:localhost,IP:127.0.0.1" -addext basicConstraints=CA:FALSE \
  -addext extendedKeyUsage=serverAuth,clientAuth -keyout node.key -out node.pem
)sh");
  if (std::system(("sh '" + script + "' 2>'" + script + ".log'").c_str()) != 0) {
    throw std::runtime_error("cannot make certificates: " + read_file(script + ".log"));
  }
}

}  // namespace tenure::testing
