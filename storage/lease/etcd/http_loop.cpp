#include "storage/lease/etcd/http_loop.hpp"

#include <curl/curl.h>
#include <algorithm>
#include <array>

#include "storage/lease/etcd/advice.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

// Of one answer, or of what a stream has not yet delivered.
constexpr DecodeLimits answer_limits{.bytes = 64 * config::mib, .depth = 32};
constexpr long idle_connections = 8;
constexpr long keepalive_seconds = 5;

CURLM* new_multi() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = initialised == CURLE_OK ? curl_multi_init() : nullptr;
  invariant(multi != nullptr, "libcurl cannot start");
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, idle_connections);
  return multi;
}

Value json_or_null(std::string_view text) {
  Result<Value> parsed = from_json(text, answer_limits);
  return parsed ? *std::move(parsed) : Value{};
}

HttpReply advised(HttpReply reply, std::string_view fix) {
  reply.is_misconfigured = !fix.empty();
  if (reply.is_misconfigured) reply.failure.append("; ").append(fix);
  return reply;
}

}  // namespace

class HttpLoop::Transfer {
 public:
  Transfer(HttpRequest request, const std::optional<config::Tls>& tls)
      : request_(std::move(request)), easy_(curl_easy_init()) {
    invariant(easy_ != nullptr, "libcurl cannot make a request");
    // With this header, a member that has no leader refuses a call and ends a watch.
    for (const char* header : {"Grpc-Metadata-Hasleader: true", "Expect:"}) {
      headers_ = curl_slist_append(headers_, header);
    }
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_HTTPHEADER, headers_);
    if (!request_.body.is_null()) set(CURLOPT_COPYPOSTFIELDS, to_json(request_.body).c_str());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request_.deadline.count()));
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise, ending a call waits for its DNS lookup.
    set(CURLOPT_QUICK_EXIT, 1L);
    // One connection for each call in flight, so that a hung call holds up no other.
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_TCP_KEEPIDLE, keepalive_seconds);
    set(CURLOPT_TCP_KEEPINTVL, 1L);
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PREREQFUNCTION, &Transfer::on_connected);
    set(CURLOPT_PREREQDATA, this);
    if (!tls) return;
    set(CURLOPT_CAINFO, tls->ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set(CURLOPT_SSLCERT, tls->cert_file.c_str());
    set(CURLOPT_SSLKEY, tls->key_file.c_str());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  CURL* easy() const { return easy_; }
  const HttpRequest& request() const { return request_; }

  std::optional<Value> take_line() {
    const std::size_t end = request_.on_line ? received_.find('\n') : std::string::npos;
    if (end == std::string::npos) return std::nullopt;
    Value line = json_or_null(std::string_view(received_).substr(0, end));
    received_.erase(0, end + 1);
    return line;
  }

  HttpReply reply(CURLcode result) const {
    constexpr long http_ok = 200;
    using enum HttpReply::Outcome;
    if (result != CURLE_OK) {
      const char* cause = cause_[0] != '\0' ? cause_.data() : curl_easy_strerror(result);
      return advised({sent_ ? failed : not_sent, {}, request_.url + ": " + cause},
                     fix_for_connection(result, cause));
    }
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    Value body = json_or_null(received_);
    if (status == http_ok && !body.is_null()) return {ok, std::move(body)};
    const auto* message = body["error"].get_if<std::string>();
    std::string failure = request_.url + ": status " + std::to_string(status) + ", " +
                          quote(message != nullptr ? *message : received_);
    // A stream ends with nothing left.
    const bool has_ended = request_.on_line && status == http_ok;
    return advised({failed, std::move(body), std::move(failure)},
                   has_ended ? "" : fix_for_status(status, received_));
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_, option, value);
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    std::string& received = static_cast<Transfer*>(self)->received_;
    if (received.size() + count > answer_limits.bytes) return 0;
    received.append(bytes, count);
    return count;
  }

  // libcurl would send the request again if a reused connection closed without an answer.
  static int on_connected(void* self, char* /*ip*/, char* /*own_ip*/, int /*port*/,
                          int /*own_port*/) {
    const bool again = std::exchange(static_cast<Transfer*>(self)->sent_, true);
    return again ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  HttpRequest request_;
  CURL* easy_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::string received_;
  bool sent_ = false;
};

HttpLoop::HttpLoop(std::optional<config::Tls> tls) : tls_(std::move(tls)), multi_(new_multi()) {}

HttpLoop::~HttpLoop() {
  while (!transfers_.empty()) cancel(transfers_.begin()->first);
  curl_multi_cleanup(multi_);
}

HttpLoop::Id HttpLoop::send(HttpRequest request) {
  auto transfer = std::make_shared<Transfer>(std::move(request), tls_);
  curl_multi_add_handle(multi_, transfer->easy());
  transfers_.emplace(++last_id_, std::move(transfer));
  return last_id_;
}

HttpLoop::Id HttpLoop::after(Clock::duration delay, std::function<void()> action) {
  timers_.emplace(++last_id_, Timer{Clock::now() + delay, std::move(action)});
  return last_id_;
}

void HttpLoop::cancel(Id id) {
  timers_.erase(id);
  if (const auto held = transfers_.extract(id)) {
    curl_multi_remove_handle(multi_, held.mapped()->easy());
  }
}

void HttpLoop::run() {
  run_until([] { return false; });
}

std::vector<HttpReply> HttpLoop::call_all(std::vector<HttpRequest> requests) {
  std::vector<HttpReply> replies(requests.size(), HttpReply{.failure = "the node is stopping"});
  std::vector<Id> ids;
  std::size_t waiting = requests.size();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i].done = [&, i](const HttpReply& reply) {
      replies[i] = reply;
      --waiting;
    };
    ids.push_back(send(std::move(requests[i])));
  }
  run_until([&] { return waiting == 0; });
  for (const Id id : ids) cancel(id);
  return replies;
}

HttpReply HttpLoop::call(HttpRequest request) {
  return call_all({std::move(request)}).front();
}

void HttpLoop::pause(Millis time) {
  bool over = false;
  const Id timer = after(time, [&] { over = true; });
  run_until([&] { return over; });
  cancel(timer);
}

void HttpLoop::post(std::function<void()> action) {
  const std::scoped_lock lock(posted_mutex_);
  posted_.push_back(std::move(action));
  curl_multi_wakeup(multi_);
}

void HttpLoop::stop() {
  stopped_ = true;
  curl_multi_wakeup(multi_);
}

void HttpLoop::run_until(const std::function<bool()>& finished) {
  while (!stopped_) {
    run_posted();
    // Before the timers, so that an answer that has arrived beats its deadline.
    run_transfers();
    run_timers();
    if (finished()) return;
    wait();
  }
}

void HttpLoop::run_posted() {
  std::vector<std::function<void()>> actions;
  {
    const std::scoped_lock lock(posted_mutex_);
    actions.swap(posted_);
  }
  for (const auto& action : actions) action();
}

void HttpLoop::run_transfers() {
  int count = 0;
  curl_multi_perform(multi_, &count);
  std::map<CURL*, CURLcode> results;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    results.emplace(message->easy_handle, message->data.result);
  }
  // A copy, since any callback may send and cancel.
  for (const auto& [id, transfer] : std::map(transfers_)) {
    deliver_lines(id);
    const auto result = results.find(transfer->easy());
    if (result == results.end() || !transfers_.contains(id)) continue;
    cancel(id);
    transfer->request().done(transfer->reply(result->second));
  }
}

void HttpLoop::deliver_lines(Id id) {
  while (transfers_.contains(id)) {
    Transfer& transfer = *transfers_.at(id);
    const std::optional<Value> line = transfer.take_line();
    if (!line) return;
    transfer.request().on_line(*line);
  }
}

void HttpLoop::run_timers() {
  const Clock::time_point now = Clock::now();
  std::vector<Id> due;
  for (const auto& [id, timer] : timers_) {
    if (timer.due <= now) due.push_back(id);
  }
  for (const Id id : due) {
    if (const auto held = timers_.extract(id)) held.mapped().action();
  }
}

void HttpLoop::wait() {
  const Clock::time_point now = Clock::now();
  Millis longest = std::chrono::minutes(1);
  for (const auto& [id, timer] : timers_) {
    longest = std::clamp(std::chrono::ceil<Millis>(timer.due - now), Millis(0), longest);
  }
  curl_multi_poll(multi_, nullptr, 0, static_cast<int>(longest.count()), nullptr);
}

}  // namespace tenure::lease
