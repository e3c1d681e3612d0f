#include "actors/links/tls.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/printing.hpp"

namespace tenure::actors {

TEST_CASE("a TLS link carries text only to a host that the certificate names") {
  const testing::TempDir folder;
  testing::make_certificates(folder);
  const TlsContext context = must(
      load_tls({folder.path() / "ca.pem", folder.path() / "node.pem", folder.path() / "node.key"}));
  const std::string text(100'000, 'x');
  const auto deliver_to = [&](const std::string& host) -> Result<std::string> {
    TlsPipe dialler(context, host);
    TlsPipe acceptor(context, std::nullopt);
    std::string arrived;
    for (const std::string& sent : {text, std::string()}) {
      Status status = acceptor.decrypt(dialler.encrypt(sent), arrived);
      if (status) status = dialler.decrypt(acceptor.encrypt({}), arrived);
      if (!status) return status.error();
    }
    return arrived;
  };
  CHECK(must(deliver_to("localhost")) == text);
  CHECK(must(deliver_to("127.0.0.1")) == text);
  CHECK_THAT(error_of(deliver_to("other.example")).message, Catch::Contains("mismatch"));
  CHECK_THAT(error_of(deliver_to("127.0.0.2")).message, Catch::Contains("mismatch"));
}

}  // namespace tenure::actors
