// An event loop of timers and JSON calls over libcurl. Everything but `post` and `stop` belongs to
// the one thread that runs it. A request is sent at most once, and never through a proxy.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "cluster-config/config.hpp"
#include "wire/value.hpp"

namespace tenure::lease {

using Clock = std::chrono::steady_clock;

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

class HttpLoop {
 public:
  // Of a call or a timer. Never 0.
  using Id = std::uint64_t;

  explicit HttpLoop(std::optional<config::Tls> tls);
  HttpLoop(const HttpLoop&) = delete;
  HttpLoop& operator=(const HttpLoop&) = delete;
  ~HttpLoop();

  Id send(HttpRequest request);
  Id after(Clock::duration delay, std::function<void()> action);
  // None of its callbacks runs afterwards. Ignores an id that has ended.
  void cancel(Id id);

  // Runs until `stop`.
  void run();
  // These run the loop while they wait. After `stop` they return at once, and each call fails.
  std::vector<HttpReply> call_all(std::vector<HttpRequest> requests);
  HttpReply call(HttpRequest request);
  void pause(Millis time);

  void post(std::function<void()> action);
  void stop();
  bool stopped() const { return stopped_; }

 private:
  class Transfer;
  struct Timer {
    Clock::time_point due;
    std::function<void()> action;
  };

  void run_until(const std::function<bool()>& finished);
  void run_posted();
  void run_transfers();
  void run_timers();
  void deliver_lines(Id id);
  void wait();

  std::optional<config::Tls> tls_;
  void* multi_;
  Id last_id_ = 0;
  std::map<Id, std::shared_ptr<Transfer>> transfers_;
  std::map<Id, Timer> timers_;
  std::atomic<bool> stopped_ = false;
  std::mutex posted_mutex_;
  std::vector<std::function<void()>> posted_;
};

}  // namespace tenure::lease
