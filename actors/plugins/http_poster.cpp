#include "actors/plugins/http_poster.hpp"

#include <curl/curl.h>
#include <openssl/hmac.h>
#include <array>
#include <map>

#include "actors/protocol/clocks.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

CURLM* new_poster_multi() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = initialised == CURLE_OK ? curl_multi_init() : nullptr;
  invariant(multi != nullptr, "libcurl cannot start");
  return multi;
}

std::string webhook_signature(const std::string& secret, const std::string& content) {
  constexpr std::string_view encoded = "whsec_";
  const std::string key =
      secret.starts_with(encoded) ? from_base64(secret.substr(encoded.size())).value() : secret;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data(),
       &size);
  return "v1," + to_base64({reinterpret_cast<const char*>(digest.data()), size});
}

}  // namespace

class HttpPoster::Attempt {
 public:
  Attempt(const config::Webhook& settings, const std::string& id, std::string body, Done done)
      : body_(std::move(body)), done_(std::move(done)), easy_(curl_easy_init()) {
    invariant(easy_ != nullptr, "libcurl cannot make a request");
    const std::string now = std::to_string(wall_now() / 1000);
    const std::string signature = webhook_signature(settings.secret, id + "." + now + "." + body_);
    for (const std::string& header : std::array<std::string, 5>{
             "content-type: application/json", "Expect:", "webhook-id: " + id,
             "webhook-timestamp: " + now, "webhook-signature: " + signature}) {
      headers_ = curl_slist_append(headers_, header.c_str());
    }
    set(CURLOPT_URL, settings.url.c_str());
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_USERAGENT, "tenure");
    set(CURLOPT_POSTFIELDS, body_.data());
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(body_.size()));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(settings.timeout.count()));
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise, ending an attempt waits for its DNS lookup.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_WRITEFUNCTION, &Attempt::discard);
    if (settings.ca_file.empty()) return;
    set(CURLOPT_CAINFO, settings.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() {
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  CURL* easy() const { return easy_; }

  void finish(CURLcode result) const {
    if (result != CURLE_OK) return done_(Error{Code::unavailable, curl_easy_strerror(result)});
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return done_({});
    done_(Error{Code::refused, "status " + std::to_string(status)});
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_, option, value);
  }

  static std::size_t discard(char* /*bytes*/, std::size_t /*one*/, std::size_t count,
                             void* /*unused*/) {
    return count;
  }

  std::string body_;
  Done done_;
  CURL* easy_;
  curl_slist* headers_ = nullptr;
};

HttpPoster::HttpPoster(config::Webhook settings)
    : settings_(std::move(settings)), multi_(new_poster_multi()), thread_([this] { run(); }) {}

HttpPoster::~HttpPoster() {
  stop();
  curl_multi_cleanup(multi_);
}

void HttpPoster::post(const std::string& id, std::string body, Done done) {
  auto attempt = std::make_unique<Attempt>(settings_, id, std::move(body), std::move(done));
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  waiting_.push_back(std::move(attempt));
  curl_multi_wakeup(multi_);
}

void HttpPoster::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    waiting_.clear();
  }
  curl_multi_wakeup(multi_);
  if (thread_.joinable()) thread_.join();
}

void HttpPoster::run() {
  constexpr int longest_poll_ms = 60000;
  std::map<CURL*, std::unique_ptr<Attempt>> running;
  const auto take_waiting = [&] {
    const std::scoped_lock lock(mutex_);
    for (std::unique_ptr<Attempt>& attempt : waiting_) {
      CURL* easy = attempt->easy();
      curl_multi_add_handle(multi_, easy);
      running.emplace(easy, std::move(attempt));
    }
    waiting_.clear();
    return !stopped_;
  };
  while (take_waiting()) {
    int count = 0;
    curl_multi_perform(multi_, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
      const CURLcode result = message->data.result;
      const auto ended = running.extract(message->easy_handle);
      curl_multi_remove_handle(multi_, ended.key());
      ended.mapped()->finish(result);
    }
    curl_multi_poll(multi_, nullptr, 0, longest_poll_ms, nullptr);
  }
  for (const auto& [easy, attempt] : running) curl_multi_remove_handle(multi_, easy);
}

}  // namespace tenure::actors
