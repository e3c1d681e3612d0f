#include "actors/gateway/transport/origin_policy.hpp"

#include <algorithm>

#include "wire/text.hpp"

namespace tenure::transport {
namespace {

bool is_named_by(const config::Origin& page, std::string_view host) {
  return page == config::parse_origin(page.scheme + "://" + std::string(host));
}

}  // namespace

OriginPolicy::OriginPolicy(const config::Config& config, const config::Node& self, bool open_admin)
    : any_(std::ranges::count(config.gateway.allowed_origins, "*") > 0),
      is_private_(config.auth.mode == config::Auth::Mode::anonymous && self.gateway.is_loopback()),
      open_admin_(open_admin),
      port_(self.gateway.port) {
  for (const std::string& text : config.gateway.allowed_origins) {
    if (auto origin = config::parse_origin(text)) listed_.push_back(*std::move(origin));
  }
  std::vector<config::Url> urls;
  for (const config::Node& node : config.nodes) {
    if (const auto url = config::gateway_url_of(config, node)) urls.push_back(*url);
  }
  set_gateways(urls);
}

void OriginPolicy::set_gateways(const std::vector<config::Url>& urls) {
  gateways_.clear();
  for (const config::Url& url : urls)
    gateways_.push_back({url.https ? "https" : "http", url.address});
}

Status OriginPolicy::check(std::string_view origin, std::string_view host) const {
  if (any_) return {};
  const auto refusal = [&](const std::string& cause) {
    return Error{Code::forbidden,
                 cause + (open_admin_ ? "; give `tenure dev` the page's origin by --allow-origin"
                                      : "; add it to [gateway] allowed_origins")};
  };
  if (open_admin_ && !answers_to(host)) {
    return refusal("this gateway answers to localhost, not to " + quote(host));
  }
  if (origin.empty()) return {};
  const std::optional<config::Origin> page = config::parse_origin(origin);
  if (page && allows(*page, host)) return {};
  if (page && !open_admin_ && !is_named_by(*page, host)) {
    return Error{Code::forbidden,
                 "pages of " + quote(origin) + " may not call this gateway as " + quote(host) +
                     "; if they are its own, a proxy has changed the Host header, and must pass it "
                     "on (nginx: proxy_set_header Host $http_host); if they are another site's, "
                     "add that to [gateway] allowed_origins"};
  }
  if (page) return refusal("pages of " + quote(origin) + " may not call this gateway");
  return Error{Code::forbidden, "pages of " + quote(origin) +
                                    " may not call this gateway; load the page from a web server, "
                                    "not from a file"};
}

bool OriginPolicy::allows(const config::Origin& page, std::string_view host) const {
  if (std::ranges::count(listed_, page) > 0 || (is_private_ && page.is_loopback())) return true;
  const auto served_it = [&](const config::Origin& gateway) {
    return gateway == page || (gateway.is_loopback() && page.is_loopback() &&
                               gateway.address.port == page.address.port);
  };
  if (std::ranges::any_of(gateways_, served_it)) return true;
  // A site that has pointed its name at 127.0.0.1 looks like the gateway's own origin, at the
  // gateway's own port. A proxy that passes the Host header on has another.
  if (open_admin_ || (is_private_ && page.address.port == port_)) return false;
  return is_named_by(page, host);
}

bool OriginPolicy::answers_to(std::string_view host) const {
  if (host.empty()) return true;
  const std::optional<config::Origin> named = config::parse_origin("http://" + std::string(host));
  return named && (named->is_loopback() || std::ranges::any_of(listed_, [&](const auto& origin) {
                     return origin.address.host == named->address.host;
                   }));
}

}  // namespace tenure::transport
