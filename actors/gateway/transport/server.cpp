#include "actors/gateway/transport/server.hpp"

#include <atomic>
#include <thread>

#include "actors/gateway/transport/backlogs.hpp"
#include "actors/gateway/transport/connection.hpp"

#include <boost/asio/post.hpp>

#include "support/metrics/metrics.hpp"

namespace tenure::transport {
namespace {

using Tcp = asio::ip::tcp;
using Acceptor = asio::basic_socket_acceptor<Tcp, Executor>;

constexpr int accepts_per_turn = 64;
constexpr Millis accept_retry{100};
constexpr Millis stop_grace{500};
// Connections past the limit that are kept until they have read their refusal, and for how long.
constexpr std::size_t most_refusals = 256;
constexpr Millis refusal_patience{1000};
constexpr Millis refusal_linger{2000};
// Asio sets close-on-exec on no socket, and a node starts other programs.
constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

metrics::Gauge& open_connections = metrics::gauge("tenure_connections", "Open sockets.");
metrics::Counter& dropped_clients =
    metrics::counter("tenure_slow_clients_total", "Clients closed for reading too slowly.");
metrics::Counter& accepted_connections =
    metrics::counter("tenure_connections_total", "Sockets accepted.");

// One subscriber has a whole /64 of IPv6 addresses, so those count as one.
std::uint64_t network_of(const asio::ip::address& address) {
  if (address.is_v4()) return address.to_v4().to_uint();
  const asio::ip::address_v6 six = address.to_v6();
  if (six.is_v4_mapped()) return asio::ip::make_address_v4(asio::ip::v4_mapped, six).to_uint();
  std::uint64_t network = 0;
  for (std::size_t i = 0; i < sizeof network; ++i) network = network << 8U | six.to_bytes()[i];
  return network;
}

std::string fix_for(const ErrorCode& error) {
  if (error == asio::error::address_in_use) {
    return "stop the program that has this port, or choose another";
  }
  if (error == asio::error::access_denied) return "choose a port above 1023";
  return "give an address of this machine";
}

class AsioServer final : public Server {
 public:
  explicit AsioServer(Options options) : hub_{std::move(options)} {}
  ~AsioServer() override { stop(); }

  // Throws boost::system::system_error.
  void bind(const config::Address& address) {
    const auto found = asio::ip::basic_resolver<Tcp, Executor>(io_).resolve(
        address.host, std::to_string(address.port), Tcp::resolver::numeric_service);
    // Of the addresses of a name such as "localhost", most clients try the IPv4 one.
    Tcp::endpoint endpoint = *found.begin();
    for (const auto& entry : found) {
      if (endpoint.address().is_v6() && entry.endpoint().address().is_v4()) endpoint = entry;
    }
    protocol_ = endpoint.protocol();
    const int descriptor = ::socket(protocol_.family(), SOCK_STREAM | socket_flags, 0);
    if (descriptor < 0) throw boost::system::system_error(errno, boost::system::system_category());
    acceptor_.assign(protocol_, descriptor);
    acceptor_.set_option(Acceptor::reuse_address(true));
    // Accepted sockets inherit it.
    acceptor_.set_option(Tcp::no_delay(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
  }

  void start(Handler& handler) override {
    hub_.handler = &handler;
    await_clients();
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "transport");
      while (acceptor_.is_open()) io_.run_one();
      io_.run_for(stop_grace);
    });
  }

  void stop() override {
    if (stopped_.exchange(true) || !thread_.joinable()) return;
    asio::post(io_, [this] {
      acceptor_.close();
      retry_.cancel();
      for (const auto& [id, connection] : hub_.connections) connection->stop();
    });
    thread_.join();
  }

  void post(std::function<void()> task) override {
    if (!stopped_) asio::post(io_, std::move(task));
  }

  void send(ConnectionId id, bool binary, std::string_view payload) override {
    if (Connection* connection = find(id)) connection->send(binary, payload);
    note_queued(payload.size());
  }
  std::size_t unsent(ConnectionId id) override {
    const Connection* connection = find(id);
    return connection != nullptr ? connection->unsent() : 0;
  }
  void close(ConnectionId id, std::uint16_t code, std::string_view reason) override {
    if (Connection* connection = find(id)) connection->close(code, reason);
  }
  void respond(ConnectionId id, HttpResponse response) override {
    if (Connection* connection = find(id)) connection->respond(response);
    note_queued(response.body.size());
  }
  void mark_signed_in(ConnectionId id, std::uint64_t holder) override {
    backlogs_.set_holder(id.value, holder);
    if (Connection* connection = find(id)) connection->signed_in();
  }
  void set_gateways(const std::vector<config::Url>& urls) override {
    hub_.origins.set_gateways(urls);
  }

 private:
  Connection* find(ConnectionId id) {
    const auto found = hub_.connections.find(id.value);
    return found == hub_.connections.end() ? nullptr : found->second.get();
  }

  // Behind the flushes of this turn.
  void note_queued(std::size_t bytes) {
    if (!backlogs_.note(bytes)) return;
    asio::post(io_, [this] { dropped_clients.add(backlogs_.enforce()); });
  }

  void await_clients() {
    acceptor_.async_wait(Acceptor::wait_read, [this](const ErrorCode&) { accept_clients(); });
  }

  void accept_clients() {
    if (!acceptor_.is_open()) return;
    for (int count = 0; count < accepts_per_turn; ++count) {
      Tcp::endpoint client;
      auto size = static_cast<socklen_t>(client.capacity());
      const int descriptor = accept4(acceptor_.native_handle(), client.data(), &size, socket_flags);
      if (descriptor >= 0) {
        admit(descriptor, network_of(client.address()));
      } else if (errno == EAGAIN) {
        break;
      } else if (errno != ECONNABORTED && errno != EINTR) {
        // Out of descriptors or memory. The client stays queued, so waiting for one would spin.
        retry_.expires_after(accept_retry);
        retry_.async_wait([this](const ErrorCode&) { accept_clients(); });
        return;
      }
    }
    await_clients();
  }

  void admit(int descriptor, std::uint64_t address) {
    Socket socket(io_);
    ErrorCode error;
    if (socket.assign(protocol_, descriptor, error)) {
      ::close(descriptor);
      return;
    }
    if (socket.non_blocking(true, error)) return;
    accepted_connections.add();
    if (const Status room = has_room_for(address); !room) {
      return turn_away(std::move(socket), room.error());
    }
    last_id_ = last_id_.next();
    ++connections_by_address_[address];
    const auto closed = [this, address, id = last_id_] {
      hub_.connections.erase(id.value);
      backlogs_.remove(id.value);
      open_connections.set(hub_.connections.size());
      if (--connections_by_address_[address] == 0) connections_by_address_.erase(address);
    };
    const auto pipe = make_pipe(std::move(socket), hub_.timing.client_timeout, closed);
    backlogs_.add(last_id_.value, pipe, address);
    serve_http(hub_, last_id_, pipe, address);
    open_connections.set(hub_.connections.size());
  }

  Status has_room_for(std::uint64_t address) const {
    const config::Limits& limits = hub_.limits;
    if (hub_.connections.size() >= limits.connections) {
      return Error{Code::overloaded,
                   "this gateway has its " + std::to_string(limits.connections) +
                       " connections; try another, or raise [limits] connections"};
    }
    const auto found = connections_by_address_.find(address);
    if (limits.connections_per_address == 0 || found == connections_by_address_.end() ||
        found->second < limits.connections_per_address) {
      return {};
    }
    return Error{Code::too_fast,
                 "your address has its " + std::to_string(found->second) +
                     " connections; close one, or raise [limits] connections_per_address"};
  }

  std::shared_ptr<Pipe> make_pipe(Socket socket, Millis linger, std::function<void()> on_closed) {
    return std::make_shared<Pipe>(std::move(socket),
                                  hub_.certificate ? hub_.certificate->current() : nullptr, linger,
                                  std::move(on_closed));
  }

  void turn_away(Socket socket, const Error& why) {
    const auto pipe = make_pipe(std::move(socket), refusal_linger, [this] { --refusals_; });
    const Refusal refusal{info(why.code).http_status, why.code, why.message};
    if (++refusals_ <= most_refusals) return refuse_request(hub_, pipe, refusal, refusal_patience);
    refuse(*pipe, refusal, {});
    pipe->flush();
    pipe->abort();
  }

  // First, so that it outlives every socket and timer.
  asio::io_context io_{1};
  Acceptor acceptor_{io_};
  Timer retry_{io_};
  Tcp protocol_ = Tcp::v4();
  Hub hub_;
  Backlogs backlogs_{hub_.limits.all_unsent_bytes};
  ConnectionId last_id_;
  // Only of addresses that have a connection.
  std::unordered_map<std::uint64_t, std::size_t> connections_by_address_;
  std::size_t refusals_ = 0;
  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> listen(const config::Address& address, Options options) {
  try {
    auto server = std::make_unique<AsioServer>(std::move(options));
    server->bind(address);
    return server;
  } catch (const boost::system::system_error& failure) {
    return Error{Code::unavailable, "cannot listen on " + address.to_string() + ": " +
                                        failure.code().message() + "; " + fix_for(failure.code())};
  }
}

}  // namespace tenure::transport
