#include "actors/gateway/transport/handshake.hpp"

#include <boost/beast/websocket/stream.hpp>

namespace tenure::transport {
namespace {

namespace beast = boost::beast;

// Presents a Pipe to Beast as a stream whose writes never wait.
class PipeStream {
 public:
  using executor_type = Executor;

  explicit PipeStream(Pipe& pipe) : pipe_(&pipe) {}

  Executor get_executor() { return pipe_->executor(); }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers) {
    for (const asio::const_buffer part : beast::buffers_range_ref(buffers)) {
      pipe_->write({static_cast<const char*>(part.data()), part.size()});
    }
    return asio::buffer_size(buffers);
  }
  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& error) {
    error = {};
    return write_some(buffers);
  }

  // Beast's handshake asks that these exist, and never calls them.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& error);

  friend void beast_close_socket(PipeStream& stream) { stream.pipe_->abort(); }

 private:
  Pipe* pipe_;
};

void word_handshake(beast::websocket::response_type& response) {
  response.set(beast::http::field::server, "tenure");
  if (response.result() == beast::http::status::switching_protocols) return;
  const std::string cause = response.body().empty() ? "version 13 is needed" : response.body();
  response.body() =
      error_body(Code::bad_request,
                 "/v1/ws takes only a WebSocket: " + cause +
                     "; a proxy must pass the headers Upgrade and Connection on, by HTTP/1.1");
  response.set(beast::http::field::content_type, "application/json");
  response.keep_alive(false);
  response.prepare_payload();
}

}  // namespace

bool answer_handshake(Pipe& pipe, const Headers& headers) {
  beast::websocket::request_type request(beast::http::verb::get, "/", 11);
  for (const auto& [name, value] : headers) request.insert(name, value);
  beast::websocket::stream<PipeStream, false> stream(pipe);
  stream.set_option(beast::websocket::stream_base::decorator(&word_handshake));
  ErrorCode error;
  stream.accept(request, error);
  return !error;
}

}  // namespace tenure::transport
