#include "actors/kinds/profile/flows.hpp"

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {

void read_profile_flow(const FlowPtr& flow) {
  const auto answer_with = [flow](const Answer& read) {
    if (awaiting(read) == Awaiting::other_work)
      return flow->later([flow] { read_profile_flow(flow); });
    flow->done(read ? to_msgpack(Map{{"data", result_in(read)["data"]}}) : read);
  };
  flow->send(flow->call, [flow, answer_with](const Answer& answer) {
    const Value holder = answer ? result_in(answer)["lent_to"] : Value();
    if (holder.is_null()) return answer_with(answer);
    flow->send(flow->redirected(world_actor(holder.as<std::string>()), calls::read_loan),
               answer_with);
  });
}

void insist_flow(const FlowPtr& flow) {
  flow->send(flow->call, [flow](const Answer& answer) {
    if (awaiting(answer) != Awaiting::other_work) return flow->done(answer);
    flow->later([flow] { insist_flow(flow); });
  });
}

}  // namespace tenure::actors
