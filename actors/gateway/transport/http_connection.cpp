// HTTP/1.1 with keep-alive, one request at a time.
#include "actors/gateway/transport/client_address.hpp"
#include "actors/gateway/transport/http_head.hpp"
#include "actors/gateway/transport/unfinished.hpp"

namespace tenure::transport {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t head_limit = 16 * config::kib;

constexpr std::string_view line_end = "\r\n";

Recipient recipient_at(const Pipe& pipe, const Hub& hub) {
  return recipient_of(pipe.unread().substr(0, head_limit), hub.origins);
}

void refuse_after_head(const Hub& hub, const std::shared_ptr<Pipe>& pipe, const Refusal& refusal) {
  if (!pipe->is_open()) return;
  const std::string_view bytes = pipe->unread();
  if (bytes.size() >= head_limit || bytes.find("\r\n\r\n") != bytes.npos) {
    const Recipient to = recipient_at(*pipe, hub);
    if (!bytes.starts_with("GET /healthz ")) return refuse(*pipe, refusal, to);
    // A node that is full is alive. Were it killed, its players would fill the next one.
    write_response(*pipe, {.body = R"({"ok":true})"}, to, false);
    return pipe->finish();
  }
  pipe->fill([&hub, pipe, refusal] { refuse_after_head(hub, pipe, refusal); });
}

HttpResponse preflight_response() {
  return {
      .status = 204,
      .headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                  {"Access-Control-Allow-Headers", "Authorization, Content-Type, X-Tenure-User"},
                  {"Access-Control-Max-Age", "600"}}};
}

class HttpConnection final : public Connection,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(Hub& hub, ConnectionId id, std::shared_ptr<Pipe> pipe, const config::Ip& peer)
      : hub_(&hub),
        id_(id),
        pipe_(std::move(pipe)),
        peer_(peer),
        is_proxy_(is_trusted_proxy(peer, hub.trusted_proxies)),
        address_(network_of(peer)) {}

  void await_request(Millis patience) {
    if (is_proxy_) hub_->forwarded->end_forwarded(id_);
    parser_.emplace();
    parser_->header_limit(head_limit);
    parser_->body_limit(hub_->limits.frame_bytes);
    head_bytes_ = 0;
    recipient_.reset();
    pipe_->set_deadline(patience,
                        [self = shared_from_this(), patience] { self->time_out(patience); });
    parse();
  }

  void respond(const HttpResponse& response) override {
    if (!std::exchange(held_, false)) return;
    write_response(*pipe_, response, *recipient_, keep_alive_);
    if (!recipient_->head_only) {
      remaining_ = response.remaining;
      more_ = response.more;
    }
    go_on_when_sent();
  }

  void send(bool /*binary*/, std::string_view piece) override {
    if (remaining_ == 0) return;
    if (piece.empty() || piece.size() > remaining_) return pipe_->abort();
    remaining_ -= piece.size();
    pipe_->write(piece);
    go_on_when_sent();
  }

  void stop() override {
    if (std::exchange(held_, false)) {
      give_up({503, Code::unavailable, "this node is stopping; try another gateway"});
    } else if (pipe_->is_open() && pipe_->unsent() == 0) {
      pipe_->abort();
    }
    pipe_->finish();
  }

 private:
  void go_on_when_sent() {
    if (remaining_ == 0) more_ = nullptr;
    if (remaining_ == 0 && !keep_alive_) return pipe_->finish();
    // A client that does not take its reply is not read from, so replies cannot pile up.
    pipe_->set_deadline(hub_->timing.client_timeout, [pipe = pipe_] { pipe->abort(); });
    pipe_->when_sent([weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self) return;
      if (self->more_) return self->more_();
      self->await_request(self->hub_->timing.client_timeout);
    });
  }

  void parse() {
    while (pipe_->is_open() && !parser_->is_done()) {
      if (!(recipient_ ? parse_body() : parse_head())) {
        if (pipe_->is_open()) pipe_->fill([self = shared_from_this()] { self->parse(); });
        return;
      }
    }
    if (pipe_->is_open()) deliver();
  }

  // These two are false if the parser needs more bytes, or the request has been refused.
  // The head stays in the pipe until it is accepted, so that a refusal can tell whom it is for.
  bool parse_head() {
    if (!parser_->got_some()) {
      while (pipe_->unread().starts_with(line_end)) pipe_->consume(line_end.size());
      if (line_end.starts_with(pipe_->unread())) return false;
    }
    const std::size_t used = feed(pipe_->unread().substr(head_bytes_), head_limit - head_bytes_);
    if (used == 0) return false;
    head_bytes_ += used;
    if (!parser_->is_header_done()) return true;

    std::variant<HttpHead, Refusal> head = read_head(*parser_);
    if (const auto* refusal = std::get_if<Refusal>(&head)) {
      give_up(*refusal);
      return false;
    }
    head_ = std::make_unique<HttpHead>(std::get<HttpHead>(std::move(head)));
    recipient_ = {.head_only = parser_->get().method() == http::verb::head};
    if (const Status allowed = hub_->origins.check(head_->origin, head_->host); !allowed) {
      give_up({403, allowed.error().code, allowed.error().message});
      return false;
    }
    recipient_->origin = head_->origin;
    if (is_proxy_ && !admit_forwarded()) return false;
    pipe_->consume(head_bytes_);
    if (!parser_->is_done()) await_body();
    return true;
  }

  bool admit_forwarded() {
    address_ = network_of(client_behind(peer_, head_->forwarded_for, hub_->trusted_proxies));
    const Status admitted = hub_->forwarded->begin_forwarded(id_, address_);
    if (admitted) return true;
    const Error& why = admitted.error();
    give_up({info(why.code).http_status, why.code, why.message});
    return false;
  }

  bool parse_body() {
    // This also bounds chunk headers and trailers, for which Beast has no limit.
    const std::size_t used = feed(pipe_->unread(), head_limit);
    if (used == 0) return false;
    pipe_->consume(used);
    if (parser_->is_done() || unfinished_.hold(parser_->get().body().size())) return true;
    give_up({503, Code::overloaded, Unfinished::refusal});
    return false;
  }

  // How many bytes the parser took, of the first `most`. It refuses the request if they are wrong,
  // or if so many are not enough.
  std::size_t feed(std::string_view bytes, std::size_t most) {
    bytes = bytes.substr(0, most);
    ErrorCode error = http::error::need_more;
    const std::size_t used =
        bytes.empty() ? 0 : parser_->put(asio::buffer(bytes.data(), bytes.size()), error);
    if (error == http::error::need_more && used == 0 && bytes.size() == most) {
      error = http::error::header_limit;
    }
    if (!error || error == http::error::need_more) return used;
    give_up(refusal_for(error));
    return 0;
  }

  Refusal refusal_for(const ErrorCode& error) const {
    if (error == http::error::body_limit) {
      return {413, Code::too_large,
              "the body is over " + std::to_string(hub_->limits.frame_bytes) +
                  " bytes; send less, or raise [limits] frame_bytes"};
    }
    if (error != http::error::header_limit) {
      return {.message = "the request is not HTTP/1.1: " + error.message()};
    }
    const std::string excess = " over " + std::to_string(head_limit) + " bytes";
    if (!recipient_ && pipe_->unread().find(line_end) >= head_limit) {
      return {414, Code::too_large, "the request's URL is" + excess};
    }
    return {431, Code::too_large, "the request's headers are" + excess};
  }

  void give_up(const Refusal& refusal) {
    forget_request();
    refuse(*pipe_, refusal, recipient_ ? *recipient_ : recipient_at(*pipe_, *hub_));
  }

  // A refused client may keep its socket for a long time yet.
  void forget_request() {
    parser_.reset();
    head_.reset();
    unfinished_.release();
  }

  // A body is no part of the handshake.
  void await_body() {
    const Millis patience = hub_->timing.client_timeout;
    if (std::exchange(is_first_request_, false)) {
      pipe_->set_deadline(patience,
                          [self = shared_from_this(), patience] { self->time_out(patience); });
    }
    if (head_->expects_continue) pipe_->write("HTTP/1.1 100 Continue\r\n\r\n");
  }

  void time_out(Millis patience) {
    if (!parser_->got_some()) return pipe_->finish();
    const bool is_usual = patience == hub_->timing.client_timeout;
    give_up({408, Code::timeout,
             "the request did not arrive within " + std::to_string(patience.count()) +
                 " ms ([timing] " + (is_usual ? "client_timeout)" : "handshake_timeout)")});
  }

  void deliver() {
    pipe_->clear_deadline();
    HttpHead head = std::move(*head_);
    head.request.body = std::move(parser_->get().body());
    head.request.address = address_;
    keep_alive_ = head.keep_alive;
    forget_request();
    is_first_request_ = false;
    if (head.upgrade) return serve_websocket(*hub_, id_, pipe_, *head.upgrade, address_);
    held_ = true;
    if (head.request.method == "OPTIONS" && !head.origin.empty()) {
      return respond(preflight_response());
    }
    hub_->handler->on_request(id_, std::move(head.request));
  }

  Hub* hub_;
  ConnectionId id_;
  std::shared_ptr<Pipe> pipe_;
  config::Ip peer_;
  bool is_proxy_;
  // Behind a proxy, that of the request in hand.
  std::uint64_t address_;
  std::optional<RequestParser> parser_;
  // Both are set once the headers are read. The recipient lasts until the next request.
  std::unique_ptr<HttpHead> head_;
  std::optional<Recipient> recipient_;
  Unfinished unfinished_{hub_->unfinished_bytes, hub_->limits};
  std::size_t head_bytes_ = 0;
  // The handler has a request, and has not answered it.
  bool held_ = false;
  bool keep_alive_ = false;
  bool is_first_request_ = true;
  // Of a response that goes in pieces.
  std::size_t remaining_ = 0;
  std::function<void()> more_;
};

}  // namespace

void serve_http(Hub& hub, ConnectionId id, std::shared_ptr<Pipe> pipe, const config::Ip& peer) {
  const auto connection = std::make_shared<HttpConnection>(hub, id, std::move(pipe), peer);
  hub.connections[id.value] = connection;
  connection->await_request(std::min(hub.timing.handshake_timeout, hub.timing.client_timeout));
}

void refuse_request(const Hub& hub, const std::shared_ptr<Pipe>& pipe, const Refusal& refusal,
                    Millis patience) {
  pipe->set_deadline(patience,
                     [&hub, pipe, refusal] { refuse(*pipe, refusal, recipient_at(*pipe, hub)); });
  refuse_after_head(hub, pipe, refusal);
}

}  // namespace tenure::transport
