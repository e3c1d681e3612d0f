// HttpPoster: signs posts and sends them to the webhook, on a thread of its own. Safe from any
// thread, and never blocks. Its callers bound how many are in flight.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "cluster-config/config.hpp"
#include "support/curl/loop.hpp"

namespace tenure::actors {

class HttpPoster {
 public:
  // On the poster's thread. Success is a 2xx status. The error never shows the URL.
  using Done = std::function<void(Status)>;

  explicit HttpPoster(config::Webhook settings);
  HttpPoster(const HttpPoster&) = delete;
  HttpPoster& operator=(const HttpPoster&) = delete;
  ~HttpPoster();

  // One attempt, which ends within the webhook's timeout.
  void post(const std::string& id, std::string body, Done done);
  // Afterwards it holds no `Done`, and calls none.
  void stop();

 private:
  config::Webhook settings_;
  std::mutex mutex_;
  // Null once stopped.
  std::unique_ptr<curl::Loop> loop_;
  std::thread thread_;
};

}  // namespace tenure::actors
