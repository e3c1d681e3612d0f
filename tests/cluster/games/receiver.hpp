// An HTTP server on loopback that records what is posted to it, and answers as it is told.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace tenure::testing {

class Receiver {
 public:
  struct Post {
    std::map<std::string, std::string> headers;
    std::string body;
    // What it was answered.
    int status = 0;
  };
  // In place of a status: the connection is left open, with no answer.
  static constexpr int hang = 0;

  Receiver();
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver();

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_) + "/hooks?a=1"; }
  void answer_with(int status) { status_ = status; }
  std::vector<Post> posts() const;

 private:
  void serve();
  // Returns whether it has left the connection open.
  bool take(int connection);

  std::uint16_t port_;
  int listener_;
  std::atomic<int> status_ = 204;
  mutable std::mutex mutex_;
  std::vector<Post> posts_;
  std::thread thread_;
};

}  // namespace tenure::testing
