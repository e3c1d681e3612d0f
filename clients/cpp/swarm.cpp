#include "clients/cpp/swarm.hpp"

#include <deque>
#include <map>
#include <random>
#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/write.hpp>

#include "clients/cpp/channel.hpp"
#include "clients/cpp/connection.hpp"
#include "support/websocket/frames.hpp"
#include "wire/text.hpp"

namespace tenure::client {
namespace {

using SocketFault = boost::system::error_code;
using websocket::FrameReader;
using websocket::Opcode;

constexpr const char* oversized = "a message is too large";

std::string cause_of_end(const FrameReader::Event& event) {
  if (!event.broke_rule) return "it closed the connection: " + quote(event.payload);
  return std::string(event.code == websocket::close_code::too_big ? oversized : event.payload);
}

}  // namespace

struct Swarm::State {
  struct Peer {
    Peer(State& state, Url to)
        : channel(state.io.get_executor()), url(std::move(to)), number(state.peers.size()) {}

    Channel channel;
    Url url;
    std::size_t number;
    bool is_open = false;
    bool is_closed = false;
    std::string landing = std::string(std::size_t{4} << 10, '\0');
    std::string incoming;
    FrameReader reader{websocket::Sender::server, reply_bytes_limit};
    std::string queued;
    // Empty unless a write is under way.
    std::string leaving;
  };

  void fail(Peer& peer, const std::string& cause) {
    if (std::exchange(peer.is_closed, true)) return;
    SocketFault ignored;
    std::ignore = peer.channel.socket().close(ignored);
    handlers.on_close(peer.number,
                      {Code::unavailable, "cannot talk to " + peer.url.authority() + ": " + cause});
  }

  void ask_for_upgrade(Peer& peer) {
    std::string key(16, '\0');
    for (char& letter : key) letter = static_cast<char>(random());
    peer.leaving = "GET " + peer.url.prefix + "/v1/ws HTTP/1.1\r\nHost: " + peer.url.authority() +
                   "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                   "Sec-WebSocket-Key: " +
                   to_base64(key) + "\r\n\r\n";
    write(peer);
    read(peer);
  }

  void write(Peer& peer) {
    boost::asio::async_write(peer.channel, boost::asio::buffer(peer.leaving),
                             [this, &peer](const SocketFault& fault, std::size_t /*sent*/) {
                               peer.leaving.clear();
                               if (fault) return fail(peer, fault.message());
                               flush(peer);
                             });
  }

  void flush(Peer& peer) {
    if (!peer.is_open || peer.is_closed || peer.queued.empty() || !peer.leaving.empty()) return;
    std::swap(peer.queued, peer.leaving);
    write(peer);
  }

  void queue(Peer& peer, Opcode opcode, std::string_view payload) {
    if (peer.is_closed) return;
    if (peer.queued.empty()) unflushed.push_back(&peer);
    websocket::append_masked(peer.queued, opcode, payload, static_cast<std::uint32_t>(random()));
  }

  void read(Peer& peer) {
    peer.channel.async_read_some(boost::asio::buffer(peer.landing),
                                 [this, &peer](const SocketFault& fault, std::size_t count) {
                                   if (fault) return fail(peer, fault.message());
                                   peer.incoming.append(peer.landing, 0, count);
                                   take_incoming(peer);
                                   if (!peer.is_closed) read(peer);
                                 });
  }

  void take_incoming(Peer& peer) {
    std::string_view rest = peer.incoming;
    if (!peer.is_open) {
      if (rest.size() > reply_bytes_limit) return fail(peer, oversized);
      const std::size_t blank = rest.find("\r\n\r\n");
      if (blank == std::string_view::npos) return;
      if (!rest.starts_with("HTTP/1.1 101")) {
        return fail(peer, "it refused a WebSocket with " + quote(rest.substr(0, rest.find('\r'))));
      }
      rest.remove_prefix(blank + 4);
      peer.is_open = true;
    }
    using enum FrameReader::Kind;
    for (auto event = peer.reader.read(rest); event.kind != incomplete;
         event = peer.reader.read(rest)) {
      if (event.kind == end) return fail(peer, cause_of_end(event));
      if (event.kind == ping) queue(peer, Opcode::pong, event.payload);
      if (event.kind != text && event.kind != binary) continue;
      handlers.on_message(peer.number, event.payload);
      peer.reader.forget_message();
    }
    peer.incoming.erase(0, peer.incoming.size() - rest.size());
    flush(peer);
  }

  void flush_all() {
    for (Peer* peer : unflushed) flush(*peer);
    unflushed.clear();
  }

  Handlers handlers;
  boost::asio::io_context io{1};
  std::deque<Peer> peers;
  std::vector<Peer*> unflushed;
  // By the file of certificates.
  std::map<std::string, tls::Context> contexts;
  std::mt19937 random{std::random_device()()};
};

Swarm::Swarm(Handlers handlers) : state_(std::make_unique<State>()) {
  state_->handlers = std::move(handlers);
}

Swarm::~Swarm() = default;

Result<std::size_t> Swarm::connect(const Url& url) {
  using boost::asio::ip::tcp;
  State& state = *state_;
  if (url.secure && !state.contexts.contains(url.ca_file)) {
    Result<tls::Context> context = tls::client_context(url.ca_file);
    if (!context) return context.error();
    state.contexts.emplace(url.ca_file, *std::move(context));
  }
  SocketFault unknown;
  const auto found = boost::asio::ip::basic_resolver<tcp, Channel::executor_type>(state.io).resolve(
      url.host, std::to_string(url.port), tcp::resolver::numeric_service, unknown);
  if (unknown)
    return Error{Code::unavailable, "cannot find " + url.authority() + ": " + unknown.message()};

  State::Peer& peer = state.peers.emplace_back(state, url);
  boost::asio::async_connect(
      peer.channel.socket(), found, [&state, &peer](SocketFault fault, const tcp::endpoint&) {
        if (fault) return state.fail(peer, fault.message());
        std::ignore = peer.channel.socket().set_option(tcp::no_delay(true), fault);
        if (!peer.url.secure) return state.ask_for_upgrade(peer);
        peer.channel.async_secure(
            state.contexts.at(peer.url.ca_file), peer.url.host,
            [&state, &peer](const SocketFault& unsecured, std::size_t /*count*/) {
              if (unsecured)
                return state.fail(peer, unsecured.message() + " " + peer.channel.tls_failure());
              state.ask_for_upgrade(peer);
            });
      });
  return peer.number;
}

void Swarm::send(std::size_t connection, bool binary, std::string_view payload) {
  state_->queue(state_->peers.at(connection), binary ? Opcode::binary : Opcode::text, payload);
}

void Swarm::run_until(Clock::time_point deadline) {
  state_->flush_all();
  state_->io.restart();
  state_->io.run_one_until(deadline);
  // Bounded, since replies lead to requests, and those to more replies.
  for (std::size_t left = state_->peers.size(); left > 0 && state_->io.poll_one() > 0;) --left;
  state_->flush_all();
}

}  // namespace tenure::client
