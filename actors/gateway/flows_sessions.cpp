// Flows: joining a queue at the rank that the user has earned, and reconciling a user's sessions.
#include "actors/gateway/flows.hpp"
#include "actors/gateway/replies.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

Call side_call(ActorId actor, std::string_view op, const UserId& user, Map input) {
  return {.actor = std::move(actor),
          .op = std::string(op),
          .user = user,
          .input = std::move(input),
          .weight = sizeof(Call)};
}

// The worlds' answers about one list of sessions.
struct Reconciliation {
  Array sessions;
  Array stale;
  std::size_t unanswered = 0;
};

}  // namespace

void Flows::join_queue(const FlowPtr& flow) {
  const Call& client = flow->call;
  const ActorId profile = profile_actor(client.actor.partition, client.user);
  requester_->submit(side_call(profile, "leaderboard.stats", client.user, {}),
                     [this, flow](const Answer& read) {
                       if (!read) return flow->done(read);
                       Call call = flow->call;
                       // The stats may differ between two tries, which is no reuse of a key.
                       call.key.clear();
                       call.input.as<Map>()["stats"] = result_in(read)["stats"];
                       call.weight += read->size();
                       requester_->submit(std::move(call), flow->done);
                     });
}

void Flows::list_sessions(const FlowPtr& flow) {
  requester_->submit(flow->call, [this, flow](const Answer& listed) {
    const Value& asked = flow->call.input;
    if (!listed || (asked["reconcile"] != Value(true) && asked["remove_stale"] != Value(true))) {
      return flow->done(listed);
    }
    const Value result = result_in(listed);
    const auto& sessions = result["sessions"].as<Array>();
    sessions.empty() ? flow->done(listed) : reconcile(flow, sessions);
  });
}

// A session is listed only after its world has committed it, so one that the world lacks is over.
// One whose world does not answer stays.
void Flows::reconcile(const FlowPtr& flow, const Array& sessions) {
  const auto all = std::make_shared<Reconciliation>(Reconciliation{sessions, {}, sessions.size()});
  const auto finish = [this, flow, all] {
    const Answer answer = to_msgpack(Map{{"sessions", all->sessions}});
    const Call& client = flow->call;
    if (all->stale.empty() || client.input["remove_stale"] != Value(true))
      return flow->done(answer);
    Call call = side_call(client.actor, calls::forget_sessions, {}, {{"sessions", all->stale}});
    call.writes = true;
    requester_->submit(std::move(call), [flow, answer](const Answer& erased) {
      flow->done(erased ? answer : erased);
    });
  };
  for (const Value& session : sessions) {
    const ActorId world = world_actor(session["world"].as<std::string>());
    requester_->submit(
        side_call(world, calls::has_session, flow->call.actor.partition,
                  {{"session", session["session"]}}),
        [all, session, finish](const Answer& has) {
          if (has ? result_in(has) == Value(false) : has.error().code == Code::world_not_found) {
            std::erase(all->sessions, session);
            all->stale.push_back(session["session"]);
          }
          if (--all->unanswered == 0) finish();
        });
  }
}

}  // namespace tenure::actors
