// Clients of the bank example, and the record of what they were told.
#pragma once

#include <atomic>
#include <random>

#include "tests/cluster/harness/cluster.hpp"

namespace tenure::testing {

struct Transfer {
  int from = 1;
  int to = 2;
  int amount = 1;

  // The fields of its world.command. An empty key is none.
  Map request(const std::string& world, const std::string& key = {}) const;
};

// What has been acknowledged in one world.
class Ledger {
 public:
  // `result` is that of the transfer's world.command.
  void record(const Transfer& transfer, const Value& result);
  void record_message(std::string body) { messages_.push_back(std::move(body)); }
  void merge(const Ledger& other);

  // The `transfers` counters that the replies held, sorted.
  std::vector<std::int64_t> counters() const;
  // The world's state, if exactly these transfers took effect.
  Value replay() const;
  // Sorted.
  std::vector<std::string> messages() const;

 private:
  std::vector<std::pair<std::int64_t, Transfer>> transfers_;
  std::vector<std::string> messages_;
};

// Creates a world of the game, and joins the users to it.
void open_world(const Cluster& cluster, const std::string& world, const std::vector<UserId>& users,
                const std::string& game = "bank");

// Sends `count` transfers at once, and records their replies.
void make_transfers(client::Client& client, const std::string& world, int count, Ledger& ledger);

// A client, on a thread of its own, that keeps requests with no key in flight. It fails on a reply
// that is out of order, and on any error but the refusal of its deliberate overdrafts.
class Load {
 public:
  struct Options {
    std::string world;
    std::size_t in_flight = 16;
    // If not empty, it also sends messages to the channel "all", whose bodies start with this.
    std::string chat_prefix;
    unsigned seed = 1;
  };

  Load(client::Client client, Options options);

  // Waits for this many replies to requests that have not been sent yet.
  void await_more(std::size_t replies);
  // Waits for the requests in flight.
  const Ledger& stop();
  // Between two replies. Read it after `stop`.
  std::chrono::microseconds longest_gap() const { return longest_gap_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Sent {
    std::int64_t id = 0;
    Transfer transfer;
    std::string body;
  };
  // The requests to one actor.
  struct Queue {
    std::deque<Sent> sent;
    std::int64_t last_seq = 0;
  };

  void run(const std::stop_token& stop);
  void send_next();
  void take_reply();
  void rethrow_failure() const;

  client::Client client_;
  Options options_;
  std::mt19937 random_;
  Queue transfers_;
  Queue messages_;
  int messages_sent_ = 0;
  Clock::time_point next_message_;
  std::optional<Clock::time_point> last_reply_;
  std::chrono::microseconds longest_gap_{};
  Ledger ledger_;
  std::atomic<std::size_t> replies_ = 0;
  // `failure_` is written before `failed_`.
  std::string failure_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;
};

}  // namespace tenure::testing
