#include "actors/kinds/sessions/flows.hpp"

#include "actors/kinds/sessions/addresses.hpp"

namespace tenure::actors {

namespace {

// The worlds' answers about one list of sessions.
struct Reconciliation {
  Array sessions;
  Array stale;
  std::size_t unanswered = 0;
};

// A session is listed only after its world has committed it, so one that the world lacks is over.
// One whose world does not answer stays.
void reconcile(const FlowPtr& flow, const Array& sessions) {
  const auto all = std::make_shared<Reconciliation>(Reconciliation{sessions, {}, sessions.size()});
  const auto finish = [flow, all] {
    const Answer answer = to_msgpack(Map{{"sessions", all->sessions}});
    const Call& client = flow->call;
    if (all->stale.empty() || client.input["remove_stale"] != Value(true))
      return flow->done(answer);
    Call call = side_call(client.actor, calls::forget_sessions, {}, {{"sessions", all->stale}});
    call.writes = true;
    flow->send(std::move(call),
               [flow, answer](const Answer& erased) { flow->done(erased ? answer : erased); });
  };
  for (const Value& session : sessions) {
    const ActorId world = world_actor(session["world"].as<std::string>());
    flow->send(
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

}  // namespace

void list_sessions_flow(const FlowPtr& flow) {
  flow->send(flow->call, [flow](const Answer& listed) {
    const Value& asked = flow->call.input;
    if (!listed || (asked["reconcile"] != Value(true) && asked["remove_stale"] != Value(true))) {
      return flow->done(listed);
    }
    const Value result = result_in(listed);
    const auto& sessions = result["sessions"].as<Array>();
    if (sessions.empty()) return flow->done(listed);
    reconcile(flow, sessions);
  });
}

}  // namespace tenure::actors
