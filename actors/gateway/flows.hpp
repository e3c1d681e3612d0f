// The operations that take several calls: matchmaking, and whatever needs a profile's loan. Each
// call is safe to repeat and leaves the actors in a state that needs no undoing, so a gateway may
// die at any point of a flow.
#pragma once

#include "actors/gateway/creation_rates.hpp"
#include "actors/node/requester.hpp"

namespace tenure::actors {

class Flows {
 public:
  Flows(const config::Config& config, Requester& requester)
      : config_(&config), requester_(&requester), creations_(config.limits) {}

  // For any call of a client. `done` is called once.
  void run(Call call, Requester::Done done);
  // Goes on with the flows that were told "not yet".
  void tick();

 private:
  struct Flow {
    Call call;
    Requester::Done done;
    Millis deadline{0};
    // Of a matchmade join.
    bool is_only_world = false;
    bool is_new_world = false;
    Array refused;
    std::optional<Error> last_refusal;
  };
  // How far a join has got with the user's profile.
  struct Loan {
    bool is_asked_for;
    // The world that had it, once the join is expected to succeed. Empty until then.
    std::string recalled_from;
  };
  using FlowPtr = std::shared_ptr<Flow>;

  void create_under_key(const FlowPtr& flow);
  void pick(const FlowPtr& flow);
  void create_picked(const FlowPtr& flow, const Value& seat);
  // Counts against the rate of the call's user.
  void create(Call call, Requester::Done done);
  void take_seat(const FlowPtr& flow, const std::string& world);
  void spend_key(const FlowPtr& flow, const std::string& world);
  void give_up_seat(const FlowPtr& flow, const std::string& world, bool unmade, const Error& error);
  void release(const FlowPtr& flow, const std::string& world, bool unmade, Requester::Done done);
  void join(const FlowPtr& flow, const std::string& world, const Requester::Done& done,
            const Loan& loan = {});
  void borrow(const FlowPtr& flow, const std::string& world, const Requester::Done& done,
              const Loan& loan);
  void preview_move(const FlowPtr& flow, const std::string& from, const std::string& to,
                    const Requester::Done& done);
  void go_back(const FlowPtr& flow, const std::string& world, const Answer& refusal,
               const Requester::Done& done);
  void read_profile(const FlowPtr& flow);
  void insist(const FlowPtr& flow);
  void join_queue(const FlowPtr& flow);
  void list_sessions(const FlowPtr& flow);
  void reconcile(const FlowPtr& flow, const Array& sessions);
  void later(const FlowPtr& flow, std::function<void()> step);

  const config::Config* config_;
  Requester* requester_;
  CreationRates creations_;
  std::vector<std::function<void()>> postponed_;
};

}  // namespace tenure::actors
