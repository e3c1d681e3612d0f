#include "actors/gateway/site/site.hpp"

#include "actors/gateway/replies.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

// All that one download holds in memory.
constexpr std::size_t page_piece_bytes = 128 * config::kib;
constexpr std::size_t most_waiting_pages = 1024;

constexpr const char* index_policy =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'";

// The console runs only its own files, in no frame, and talks only to this cluster's gateways.
std::string console_policy_of(const std::vector<ListedGateway>& gateways) {
  std::string policy =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
      "font-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "connect-src 'self'";
  for (const auto& [node, url] : gateways) {
    // A policy has no way to write an IPv6 address.
    if (url.address.host.find(':') != std::string::npos) continue;
    policy.append(" ").append(url.to_string());
    policy.append(url.https ? " wss://" : " ws://").append(url.address.to_string());
  }
  return policy;
}

std::string next_page_piece(std::FILE* file, std::size_t left) {
  std::string piece(std::min(left, page_piece_bytes), '\0');
  piece.resize(std::fread(piece.data(), 1, piece.size(), file));
  return piece;
}

// Relative, so that it holds behind a proxy at any path.
transport::HttpResponse redirect_to_folder(const transport::HttpRequest& request) {
  const std::string folder = "." + request.path.substr(request.path.rfind('/')) + "/";
  return {.status = 302,
          .content_type = "text/plain",
          .headers = {{"Location", folder + request.query}}};
}

}  // namespace

Site::Site(const config::Config& config, transport::Server& server, Gateway& gateway)
    : config_(&config),
      server_(&server),
      gateway_(&gateway),
      files_(config),
      reader_("tenure-pages", [](const std::vector<std::function<void()>>& jobs) {
        for (const auto& job : jobs) job();
      }) {}

bool Site::serves(std::string_view path) const {
  const std::string_view area = path.substr(0, path.find('/', 1));
  if (area == "/console") return config_->gateway.console;
  if (area == "/games") return config_->gateway.game_pages;
  if (area == "/sdk" || path == "/") return config_->gateway.console || config_->gateway.game_pages;
  return path == "/metrics";
}

void Site::on_request(transport::ConnectionId connection, transport::HttpRequest request) {
  if (!serves(request.path)) return gateway_->on_request(connection, std::move(request));
  if (request.method != "GET") return server_->respond(connection, wrong_method(request, "GET"));
  if (waiting_ == most_waiting_pages) {
    const Error busy{Code::overloaded, "too many pages are waiting for the disk; try again later"};
    return server_->respond(connection, reply_response(busy));
  }
  ++waiting_;
  std::string().swap(request.body);
  reader_.push({[this, connection, asked = std::move(request)] {
    const bool is_console = asked.path.starts_with("/console/");
    server_->post([this, connection, is_console, response = answer(connection, asked)]() mutable {
      --waiting_;
      if (is_console) {
        response.headers.emplace_back("Content-Security-Policy",
                                      console_policy_of(gateway_->gateways()));
        response.headers.emplace_back("Referrer-Policy", "same-origin");
      }
      server_->respond(connection, std::move(response));
    });
  }});
}

transport::HttpResponse Site::answer(transport::ConnectionId connection,
                                     const transport::HttpRequest& request) {
  if (request.path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics::to_prometheus(metrics::snapshot())};
  }
  if (request.path == "/") {
    return {.content_type = "text/html; charset=utf-8",
            .body = files_.index(),
            .headers = {{"Cache-Control", "no-cache"}, {"Content-Security-Policy", index_policy}}};
  }
  const Result<PageFile> page = files_.open(request.path);
  if (!page) return reply_response(page.error());
  return page->file ? answer_with(*page, connection, request) : redirect_to_folder(request);
}

transport::HttpResponse Site::answer_with(const PageFile& page, transport::ConnectionId connection,
                                          const transport::HttpRequest& request) {
  transport::HttpResponse response{.content_type = page.content_type,
                                   .headers = {{"ETag", page.etag}, {"Cache-Control", "no-cache"}}};
  if (request.if_none_match == "*" || request.if_none_match.find(page.etag) != std::string::npos) {
    response.status = 304;
    return response;
  }
  response.body = next_page_piece(page.file.get(), page.size);
  response.remaining = page.size - response.body.size();
  const auto left = std::make_shared<std::size_t>(response.remaining);
  response.more = [this, connection, file = page.file, left] {
    reader_.push({[this, connection, file, left] {
      std::string piece = next_page_piece(file.get(), *left);
      *left -= piece.size();
      server_->post(
          [this, connection, bytes = std::move(piece)] { server_->send(connection, true, bytes); });
    }});
  };
  return response;
}

}  // namespace tenure::actors
