#include "actors/gateway/transport/server.hpp"

#include <atomic>
#include <thread>

#include "actors/gateway/transport/session.hpp"

#include <boost/asio/post.hpp>

namespace tenure::transport {
namespace {

using Tcp = asio::ip::tcp;
using Acceptor = asio::basic_socket_acceptor<Tcp, Executor>;

constexpr int accepts_per_turn = 64;
constexpr Millis accept_retry{100};
constexpr Millis stop_grace{500};
// Connections past the limit that are kept until they have read their refusal, and for how long.
constexpr std::size_t most_refusals = 256;
constexpr Millis refusal_linger{2000};
// Asio sets close-on-exec on no socket, and a node starts other programs.
constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

std::string fix_for(const ErrorCode& error) {
  if (error == asio::error::address_in_use) {
    return "stop the program that has this port, or choose another";
  }
  if (error == asio::error::access_denied) return "choose a port above 1023";
  return "give an address of this machine";
}

class AsioServer final : public Server {
 public:
  AsioServer(const config::Limits& limits, Millis client_timeout)
      : hub_{.limits = limits, .client_timeout = client_timeout} {}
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
      for (const auto& [id, session] : hub_.sessions) session->stop();
    });
    thread_.join();
  }

  void post(std::function<void()> task) override {
    if (!stopped_) asio::post(io_, std::move(task));
  }

  void send(ConnectionId connection, bool binary, std::string_view payload) override {
    if (Session* session = find(connection)) session->send(binary, payload);
  }
  std::size_t unsent(ConnectionId connection) override {
    const Session* session = find(connection);
    return session != nullptr ? session->unsent() : 0;
  }
  void close(ConnectionId connection, std::uint16_t code, std::string_view reason) override {
    if (Session* session = find(connection)) session->close(code, reason);
  }
  void respond(ConnectionId connection, HttpResponse response) override {
    if (Session* session = find(connection)) session->respond(response);
  }

 private:
  Session* find(ConnectionId connection) {
    const auto found = hub_.sessions.find(connection.value);
    return found == hub_.sessions.end() ? nullptr : found->second.get();
  }

  void await_clients() {
    acceptor_.async_wait(Acceptor::wait_read, [this](const ErrorCode&) { accept_clients(); });
  }

  void accept_clients() {
    if (!acceptor_.is_open()) return;
    for (int count = 0; count < accepts_per_turn; ++count) {
      const int descriptor = accept4(acceptor_.native_handle(), nullptr, nullptr, socket_flags);
      if (descriptor >= 0) {
        admit(descriptor);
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

  void admit(int descriptor) {
    Socket socket(io_);
    ErrorCode error;
    if (socket.assign(protocol_, descriptor, error)) {
      ::close(descriptor);
      return;
    }
    if (socket.non_blocking(true, error)) return;
    if (hub_.sessions.size() >= hub_.limits.connections) return turn_away(std::move(socket));
    last_id_ = last_id_.next();
    serve_http(hub_, last_id_,
               std::make_shared<Pipe>(std::move(socket), hub_.client_timeout,
                                      [this, id = last_id_] { hub_.sessions.erase(id.value); }));
  }

  void turn_away(Socket socket) {
    const auto pipe =
        std::make_shared<Pipe>(std::move(socket), refusal_linger, [this] { --refusals_; });
    refuse(*pipe, 503, Code::overloaded,
           "this gateway has its " + std::to_string(hub_.limits.connections) +
               " connections; try another, or raise [limits] connections");
    if (++refusals_ <= most_refusals) return;
    pipe->flush();
    pipe->abort();
  }

  // First, so that it outlives every socket and timer.
  asio::io_context io_{1};
  Acceptor acceptor_{io_};
  Timer retry_{io_};
  Tcp protocol_ = Tcp::v4();
  Hub hub_;
  ConnectionId last_id_;
  std::size_t refusals_ = 0;
  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> listen(const config::Address& address, const config::Limits& limits,
                                       Millis client_timeout) {
  try {
    auto server = std::make_unique<AsioServer>(limits, client_timeout);
    server->bind(address);
    return server;
  } catch (const boost::system::system_error& failure) {
    return Error{Code::unavailable, "cannot listen on " + address.to_string() + ": " +
                                        failure.code().message() + "; " + fix_for(failure.code())};
  }
}

}  // namespace tenure::transport
