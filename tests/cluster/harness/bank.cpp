#include "tests/cluster/harness/bank.hpp"

#include <algorithm>

#include "wire/json.hpp"

namespace tenure::testing {
namespace {

constexpr int accounts = 100;
constexpr int opening_balance = 1000;
// More than the bank holds.
constexpr int overdraft = accounts * opening_balance + 1;
// Paced and bounded, so that chat goes on through a fault and several clients' fit in one history.
constexpr Millis message_interval{10};
constexpr int most_messages = 2000;

// So small that no account runs dry.
Transfer random_transfer(std::mt19937& random) {
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  return {up_to(accounts), up_to(accounts), up_to(3)};
}

}  // namespace

Map Transfer::request(const std::string& world, const std::string& key) const {
  Map fields{{"world", world},
             {"command", "transfer"},
             {"input", Map{{"from", from}, {"to", to}, {"amount", amount}}}};
  if (!key.empty()) fields["key"] = key;
  return fields;
}

void Ledger::record(const Transfer& transfer, const Value& result) {
  transfers_.emplace_back(result["value"]["transfers"].as<std::int64_t>(), transfer);
}

void Ledger::merge(const Ledger& other) {
  transfers_.insert(transfers_.end(), other.transfers_.begin(), other.transfers_.end());
  messages_.insert(messages_.end(), other.messages_.begin(), other.messages_.end());
}

std::vector<std::int64_t> Ledger::counters() const {
  std::vector<std::int64_t> numbers;
  numbers.reserve(transfers_.size());
  for (const auto& [counter, transfer] : transfers_) numbers.push_back(counter);
  std::ranges::sort(numbers);
  return numbers;
}

Value Ledger::replay() const {
  std::vector<std::int64_t> balances(accounts, opening_balance);
  for (const auto& [counter, transfer] : transfers_) {
    balances.at(transfer.from - 1) -= transfer.amount;
    balances.at(transfer.to - 1) += transfer.amount;
  }
  return Map{{"accounts", Array(balances.begin(), balances.end())},
             {"transfers", transfers_.size()}};
}

std::vector<std::string> Ledger::messages() const {
  std::vector<std::string> bodies = messages_;
  std::ranges::sort(bodies);
  return bodies;
}

void open_world(const Cluster& cluster, const std::string& world, const std::vector<UserId>& users,
                const std::string& game) {
  const Map fields{{"game", game}, {"world", world}};
  or_throw(cluster.call("a", "founder", "world.create", fields));
  for (const UserId& user : users) or_throw(cluster.call("a", user, "world.join", fields));
}

void make_transfers(client::Client& client, const std::string& world, int count, Ledger& ledger) {
  std::mt19937 random(ledger.counters().size());
  std::map<std::int64_t, Transfer> sent;
  for (int i = 0; i < count; ++i) {
    const Transfer transfer = random_transfer(random);
    sent[or_throw(client.send("world.command", transfer.request(world)))] = transfer;
  }
  for (int i = 0; i < count; ++i) {
    const Value reply = or_throw(client.receive(patience));
    ledger.record(sent.at(reply["id"].as<std::int64_t>()), or_throw(client::result_of(reply)));
  }
}

Load::Load(client::Client client, Options options)
    : client_(std::move(client)),
      options_(std::move(options)),
      random_(options_.seed),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Load::await_more(std::size_t replies) {
  const std::size_t goal = replies_ + options_.in_flight + replies;
  wait_until("a client has more replies", [&] {
    rethrow_failure();
    return replies_ >= goal;
  });
}

const Ledger& Load::stop() {
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
  rethrow_failure();
  return ledger_;
}

void Load::rethrow_failure() const {
  if (failed_) throw std::runtime_error("a client failed: " + failure_);
}

void Load::run(const std::stop_token& stop) {
  const auto in_flight = [&] { return transfers_.sent.size() + messages_.sent.size(); };
  try {
    while (!stop.stop_requested()) in_flight() < options_.in_flight ? send_next() : take_reply();
    while (in_flight() > 0) take_reply();
  } catch (const std::exception& error) {
    failure_ = error.what();
    failed_ = true;
  }
}

void Load::send_next() {
  if (!options_.chat_prefix.empty() && messages_sent_ < most_messages &&
      Clock::now() >= next_message_) {
    next_message_ = Clock::now() + message_interval;
    const std::string body = options_.chat_prefix + std::to_string(++messages_sent_);
    const Map fields{{"world", options_.world}, {"channel", "all"}, {"body", body}};
    messages_.sent.push_back({.id = or_throw(client_.send("chat.send", fields)), .body = body});
    return;
  }
  Transfer transfer = random_transfer(random_);
  if (random_() % 16 == 0) transfer.amount = overdraft;
  transfers_.sent.push_back(
      {or_throw(client_.send("world.command", transfer.request(options_.world))), transfer});
}

void Load::take_reply() {
  const Value reply = or_throw(client_.receive(patience));
  const auto now = Clock::now();
  const auto gap = now - std::exchange(last_reply_, now).value_or(now);
  longest_gap_ = std::max(longest_gap_, std::chrono::ceil<std::chrono::microseconds>(gap));

  const auto require = [&](bool holds, const std::string& complaint) {
    if (!holds) throw std::runtime_error(complaint + ": " + to_json(reply));
  };
  const auto is_next_in = [&](const Queue& queue) {
    return !queue.sent.empty() && reply["id"] == Value(queue.sent.front().id);
  };
  require(is_next_in(transfers_) || is_next_in(messages_), "a reply is out of order");
  Queue& queue = is_next_in(transfers_) ? transfers_ : messages_;
  const Sent sent = std::move(queue.sent.front());
  queue.sent.pop_front();
  ++replies_;
  if (sent.transfer.amount == overdraft) {
    return require(reply["error"]["reason"] == Value("insufficient_funds"),
                   "an overdraft was not refused");
  }
  require(reply["ok"] == Value(true), "a request failed");
  const auto seq = reply["result"]["seq"].as<std::int64_t>();
  require(std::exchange(queue.last_seq, seq) < seq, "a request took effect before an earlier one");
  sent.body.empty() ? ledger_.record(sent.transfer, reply["result"])
                    : ledger_.record_message(sent.body);
}

}  // namespace tenure::testing
