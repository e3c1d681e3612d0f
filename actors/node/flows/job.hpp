// Job: a flow for an admin that makes its calls one at a time, by a plan that grows as it goes. For
// the gateway's thread. It lives while a call is in flight.
#pragma once

#include <deque>

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

class Job : public std::enable_shared_from_this<Job> {
 public:
  explicit Job(FlowPtr flow) : flow_(std::move(flow)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  void start();

 protected:
  using Then = std::function<void(Value result)>;
  struct Ask {
    ActorId actor;
    std::string_view op;
    Map input;
    bool writes = false;
    Then then;
    // This error counts as the result {}.
    std::optional<Code> excused;
  };

  // Plans the first calls. They and `then` may plan more.
  virtual void begin() = 0;
  // Asked when no call is left and none has failed.
  virtual Value result() = 0;

  // A call is repeated while it says `not_yet`, for up to `timing.request_timeout`.
  void ask(Ask next) { plan_.push_back(std::move(next)); }
  void ask_first(Ask next) { plan_.push_front(std::move(next)); }
  // Runs once the calls that are planned so far, and those that they plan, have ended.
  void afterwards(std::function<void()> stage) { stages_.push_back(std::move(stage)); }
  // Plans nothing further. The first error is the job's answer.
  void fail(Error error);

  const Call& client() const { return flow_->call; }
  const ClusterView& cluster() const { return flow_->cluster(); }
  const config::Config& config() const { return flow_->host.config; }
  const KindTable& table() const { return flow_->host.kinds; }

  // Whom the calls are made as.
  UserId user;
  // A call that is refused does not stop the others, though the job still fails.
  bool perseveres = false;

 private:
  void advance();
  void submit(Millis deadline);
  void answered(const Answer& answer);

  FlowPtr flow_;
  Ask current_;
  std::deque<Ask> plan_;
  std::deque<std::function<void()>> stages_;
  std::optional<Error> error_;
};

}  // namespace tenure::actors
