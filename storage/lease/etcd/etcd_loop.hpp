// A loop whose calls speak etcd's JSON, and whose failures say what an operator must change. A
// request is sent at most once.
#pragma once

#include "cluster-config/config.hpp"
#include "support/curl/loop.hpp"
#include "wire/value.hpp"

namespace tenure::lease {

using Clock = curl::Clock;

struct HttpReply {
  // `not_sent` is certain. After `failed`, the server may have acted on the request.
  enum class Outcome { ok, not_sent, failed };

  Outcome outcome = Outcome::failed;
  // Null unless the server sent JSON.
  Value body;
  // The URL and the cause, unless ok.
  std::string failure;
  // The server is there, but it or this node is set up wrongly. `failure` then ends with the fix.
  bool is_misconfigured = false;

  bool ok() const { return outcome == Outcome::ok; }
};

struct HttpRequest {
  std::string url;
  // Null makes it a GET.
  Value body;
  // 0 is none.
  Millis deadline{0};
  std::function<void(const HttpReply&)> done;
  // If set, takes the answer as a stream of JSON lines.
  std::function<void(const Value&)> on_line;
};

class EtcdLoop : public curl::Loop {
 public:
  explicit EtcdLoop(const std::optional<config::Tls>& tls);

  Id send(HttpRequest request);
  // These run the loop while they wait. After `stop` they return at once, and each call fails.
  std::vector<HttpReply> call_all(std::vector<HttpRequest> requests);
  HttpReply call(HttpRequest request);
};

}  // namespace tenure::lease
