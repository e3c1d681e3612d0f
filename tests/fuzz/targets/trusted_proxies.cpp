#include <array>

#include "actors/gateway/transport/client_address.hpp"
#include "cluster-config/ip_ranges.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace tenure::fuzz {

namespace {

// The input is a client's X-Forwarded-For, and a range of the config.
bool run_forwarded(std::string_view input) {
  const std::array proxies{*config::read_ip_range("10.0.0.0/8")};
  const config::Ip proxy = proxies.front().first;
  const config::Ip client = config::read_ip("192.0.2.7").value();
  require(transport::client_behind(client, input, proxies) == client,
          "only a trusted proxy is believed");
  require(transport::client_behind(proxy, std::string(input) + ", 192.0.2.7", proxies) == client,
          "nothing that a client sends outweighs what its proxy appends");
  const Result<config::IpRange> range = config::read_ip_range(input);
  require(!range || config::is_within(range->first, *range), "a range holds its first address");
  return range || transport::client_behind(proxy, input, proxies) != proxy;
}

}  // namespace

Target forwarded_target() {
  return {"forwarded", run_forwarded, [] {
            return std::vector<std::string>{"192.0.2.1:4711, 10.1.2.3", "[2001:db8::7]:4711",
                                            "2001:db8::/32", "192.0.2.0/24"};
          }};
}

}  // namespace tenure::fuzz
