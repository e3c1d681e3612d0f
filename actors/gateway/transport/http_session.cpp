// HTTP/1.1 with keep-alive, one request at a time.
#include "actors/gateway/transport/session.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "wire/json.hpp"

namespace tenure::transport {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t head_limit = 16 * config::kib;

std::string head_of(const HttpResponse& response, bool keep_alive) {
  const auto status = http::int_to_status(static_cast<unsigned>(response.status));
  std::string head = "HTTP/1.1 " + std::to_string(response.status) + " " +
                     std::string(http::obsolete_reason(status)) + "\r\n";
  const auto add = [&](std::string_view name, std::string_view value) {
    head.append(name).append(": ").append(value).append("\r\n");
  };
  add("Content-Type", response.content_type);
  add("Content-Length", std::to_string(response.body.size()));
  add("Connection", keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) add(name, value);
  return head + "\r\n";
}

class HttpSession final : public Session, public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(Hub& hub, ConnectionId id, std::shared_ptr<Pipe> pipe)
      : hub_(&hub), id_(id), pipe_(std::move(pipe)) {}

  void await_request() {
    parser_.emplace();
    parser_->header_limit(head_limit);
    parser_->body_limit(hub_->limits.frame_bytes);
    head_bytes_ = 0;
    pipe_->set_deadline(hub_->client_timeout, [self = shared_from_this()] { self->time_out(); });
    parse();
  }

  void respond(const HttpResponse& response) override {
    if (!std::exchange(held_, false)) return;
    pipe_->write(head_of(response, keep_alive_));
    if (!head_only_) pipe_->write(response.body);
    if (!keep_alive_) return pipe_->finish();
    // A client that does not take its reply is not read from, so replies cannot pile up.
    pipe_->set_deadline(hub_->client_timeout, [pipe = pipe_] { pipe->abort(); });
    pipe_->when_sent([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->await_request();
    });
  }

  void stop() override {
    if (std::exchange(held_, false)) {
      refuse(*pipe_, 503, Code::unavailable, "this node is stopping; try another gateway");
    } else if (pipe_->is_open() && pipe_->unsent() == 0) {
      pipe_->abort();
    }
    pipe_->finish();
  }

 private:
  void parse() {
    while (pipe_->is_open() && !parser_->is_done()) {
      if (pipe_->unread().empty() || !parse_some()) {
        if (pipe_->is_open()) pipe_->fill([self = shared_from_this()] { self->parse(); });
        return;
      }
    }
    if (pipe_->is_open()) deliver();
  }

  // False if the parser needs more bytes, or the request has been refused.
  bool parse_some() {
    // The slice also bounds chunk headers and trailers, for which Beast has no limit.
    const std::string_view slice = pipe_->unread().substr(0, head_limit);
    const bool in_head = !parser_->is_header_done();
    ErrorCode error;
    const std::size_t used = parser_->put(asio::buffer(slice.data(), slice.size()), error);
    pipe_->consume(used);
    if (in_head) head_bytes_ += used;
    const bool stuck = error == http::error::need_more && used == 0;
    if (head_bytes_ > head_limit || (stuck && slice.size() == head_limit)) {
      error = http::error::header_limit;
    }
    if (error && error != http::error::need_more) {
      reject(error);
      return false;
    }
    if (in_head && parser_->is_header_done() && !parser_->is_done() &&
        boost::beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
      pipe_->write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    return !stuck;
  }

  void reject(const ErrorCode& error) {
    if (error == http::error::body_limit) {
      refuse(*pipe_, 413, Code::too_large,
             "the body is over " + std::to_string(hub_->limits.frame_bytes) +
                 " bytes; send less, or raise [limits] frame_bytes");
    } else if (error == http::error::header_limit) {
      refuse(*pipe_, 431, Code::too_large,
             "the request's headers are over " + std::to_string(head_limit) + " bytes");
    } else {
      refuse(*pipe_, 400, Code::bad_request, "the request is not HTTP/1.1: " + error.message());
    }
  }

  void time_out() {
    if (!parser_->got_some()) return pipe_->finish();
    refuse(*pipe_, 408, Code::timeout,
           "the request did not arrive within " + std::to_string(hub_->client_timeout.count()) +
               " ms ([timing] client_timeout)");
  }

  void deliver() {
    pipe_->clear_deadline();
    keep_alive_ = parser_->keep_alive();
    http::request<http::string_body> message = parser_->release();
    parser_.reset();
    std::string path(message.target().substr(0, message.target().find('?')));
    if (message.method() == http::verb::get && path == "/v1/ws") {
      Headers headers;
      for (const auto& field : message) headers.emplace_back(field.name_string(), field.value());
      return serve_websocket(*hub_, id_, pipe_, headers);
    }
    held_ = true;
    head_only_ = message.method() == http::verb::head;
    hub_->handler->on_request(id_,
                              {.method = head_only_ ? "GET" : std::string(message.method_string()),
                               .path = std::move(path),
                               .authorization = std::string(message[http::field::authorization]),
                               .user = std::string(message["X-Tenure-User"]),
                               .content_type = std::string(message[http::field::content_type]),
                               .body = std::move(message.body())});
  }

  Hub* hub_;
  ConnectionId id_;
  std::shared_ptr<Pipe> pipe_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::size_t head_bytes_ = 0;
  // The handler has a request, and has not answered it.
  bool held_ = false;
  bool head_only_ = false;
  bool keep_alive_ = false;
};

}  // namespace

void serve_http(Hub& hub, ConnectionId id, std::shared_ptr<Pipe> pipe) {
  const auto session = std::make_shared<HttpSession>(hub, id, std::move(pipe));
  hub.sessions[id.value] = session;
  session->await_request();
}

std::string error_body(Code code, std::string message) {
  return to_json(Map{{"ok", false},
                     {"error", Map{{"code", info(code).name}, {"message", std::move(message)}}}});
}

void refuse(Pipe& pipe, int status, Code code, std::string message) {
  const HttpResponse response{.status = status, .body = error_body(code, std::move(message))};
  pipe.write(head_of(response, false) + response.body);
  pipe.finish();
}

}  // namespace tenure::transport
