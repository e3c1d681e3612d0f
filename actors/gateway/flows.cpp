#include "actors/gateway/flows.hpp"

#include "actors/admin/data_jobs.hpp"
#include "actors/gateway/replies.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

// Worlds that may refuse one matchmade join before the client is told.
constexpr std::size_t most_refusals = 8;

bool is_not_yet(const Answer& answer) {
  return !answer && answer.error().code == Code::unavailable && answer.error().reason == not_yet;
}

bool is_claim_awaited(const Answer& answer) {
  return !answer && answer.error().code == Code::unavailable &&
         answer.error().reason == claim_awaited;
}

bool leaves_outcome_unknown(const Error& error) {
  return error.code == Code::unavailable || error.code == Code::timeout;
}

// The client's call, turned to another actor. `fields` go over its own.
Call redirected(Call call, ActorId actor, std::string_view op, const Map& fields) {
  call.actor = std::move(actor);
  call.op = op;
  for (const auto& [name, value] : fields) call.input.as<Map>()[name] = value;
  return call;
}

Call without_key(Call call) {
  call.key.clear();
  return call;
}

}  // namespace

void Flows::run(Call call, Requester::Done done) {
  if (!call.encoded_input.empty()) return requester_->submit(std::move(call), std::move(done));
  if (call.admin && is_data_job(call.op)) {
    return run_data_job({config_, requester_, &postponed_}, std::move(call), std::move(done));
  }
  const bool at_lobby = call.actor.kind == ActorKind::lobby && call.writes;
  if (call.op == "world.create" && !at_lobby) return create(std::move(call), std::move(done));
  const bool at_index = call.actor.kind == ActorKind::sessions;
  if (!at_lobby && !at_index && call.op != "world.join" && call.op != "queue.join" &&
      !call.op.starts_with("profile.")) {
    return requester_->submit(std::move(call), std::move(done));
  }
  const auto flow = std::make_shared<Flow>(
      Flow{std::move(call), std::move(done), steady_now() + config_->timing.request_timeout});
  const std::string& op = flow->call.op;
  if (at_lobby) return op == "world.create" ? create_under_key(flow) : pick(flow);
  if (at_index) return list_sessions(flow);
  if (op == "queue.join") return join_queue(flow);
  if (op == "world.join") return join(flow, flow->call.actor.partition, flow->done);
  op == "profile.get" ? read_profile(flow) : insist(flow);
}

void Flows::later(const FlowPtr& flow, std::function<void()> step) {
  if (steady_now() < flow->deadline) return postponed_.push_back(std::move(step));
  flow->done(Error{Code::unavailable,
                   "the user's profile or session is with a world that has not given it up yet"});
}

void Flows::tick() {
  for (const auto& step : std::exchange(postponed_, {})) step();
}

void Flows::create(Call call, Requester::Done done) {
  if (call.admin) return requester_->submit(std::move(call), std::move(done));
  const UserId user = call.user;
  if (const Status may = creations_.take(user, steady_now()); !may) return done(may.error());
  requester_->submit(std::move(call), [this, user, reply = std::move(done)](const Answer& answer) {
    if (!answer && !leaves_outcome_unknown(answer.error())) creations_.give_back(user);
    reply(answer);
  });
}

// The lobby remembers the id under the key, and the world its creation.
void Flows::create_under_key(const FlowPtr& flow) {
  const Call& call = flow->call;
  requester_->submit(
      redirected(call, call.actor, calls::pick, {{"how", "name"}, {"refused", Array{}}}),
      [this, flow](const Answer& named) {
        if (!named) return flow->done(named);
        const ActorId world = world_actor(result_in(named)["world"].as<std::string>());
        create(redirected(flow->call, world, "world.create", {}), flow->done);
      });
}

void Flows::pick(const FlowPtr& flow) {
  const Call& client = flow->call;
  Call call = redirected(
      client, client.actor, calls::pick,
      {{"how", client.op == "world.join" ? "join" : "quick"}, {"refused", flow->refused}});
  // A retry under the key walks the same picks. No client's key has a control character.
  if (!call.key.empty() && !flow->refused.empty())
    call.key += '\n' + std::to_string(flow->refused.size());
  requester_->submit(std::move(call), [this, flow](const Answer& picked) {
    if (!picked) return flow->done(flow->last_refusal.value_or(picked.error()));
    const Value seat = result_in(picked);
    const auto& world = seat["world"].as<std::string>();
    flow->is_only_world = seat["only"] == Value(true);
    flow->is_new_world = seat["create"] == Value(true);
    flow->is_new_world ? create_picked(flow, seat) : take_seat(flow, world);
  });
}

// Whichever join gets there first, the world is made as the join that named it asked.
void Flows::create_picked(const FlowPtr& flow, const Value& seat) {
  const auto& world = seat["world"].as<std::string>();
  const Value& options = seat["options"];
  Call call = without_key(redirected(flow->call, world_actor(world), calls::create_picked, {}));
  const bool of_another = !options.is_null();
  if (of_another) {
    call.input = options;
    call.input.as<Map>()["game"] = flow->call.input["game"];
    call.admin = false;
  }
  call.input.as<Map>()["founder"] = seat["founder"].is_null() ? call.user : seat["founder"];
  create(std::move(call), [this, flow, world, of_another](const Answer& created) {
    if (created || created.error().code == Code::world_exists) return take_seat(flow, world);
    // Another join may be making the same world, so only a fault of the world itself unmakes it.
    const Code code = created.error().code;
    if (code == Code::overloaded || (code == Code::too_fast && of_another))
      return give_up_seat(flow, world, false, created.error());
    if (!of_another || leaves_outcome_unknown(created.error()) ||
        flow->refused.size() >= most_refusals) {
      return give_up_seat(flow, world, true, created.error());
    }
    // Another player's bad config must not fail this join.
    flow->refused.emplace_back(world);
    release(flow, world, true, [this, flow](const Answer& /*released*/) { pick(flow); });
  });
}

void Flows::take_seat(const FlowPtr& flow, const std::string& world) {
  const auto joined = [this, flow, world](const Answer& answer) {
    if (answer) return flow->done(answer);
    const Code code = answer.error().code;
    const bool try_another = code == Code::world_full || code == Code::world_private ||
                             code == Code::world_not_found || code == Code::key_reused ||
                             code == Code::corrupt ||
                             (code == Code::refused && !flow->is_new_world);
    if (!try_another || flow->is_only_world || flow->refused.size() >= most_refusals) {
      return give_up_seat(flow, world, false, answer.error());
    }
    if (code != Code::key_reused) flow->last_refusal = answer.error();
    if (code != Code::key_reused && !flow->call.key.empty()) return spend_key(flow, world);
    flow->refused.emplace_back(world);
    pick(flow);
  };
  join(flow, world, joined);
}

// Refusals are not remembered, so a retry under the key might get into a world that the first try
// had to pass by, and join twice. A harmless call under the key makes that world say `key_reused`.
void Flows::spend_key(const FlowPtr& flow, const std::string& world) {
  Call call = redirected(flow->call, world_actor(world), "world.meta", {});
  call.admin = true;
  requester_->submit(std::move(call), [this, flow, world](const Answer& spent) {
    // Another try has got in meanwhile.
    if (!spent && spent.error().code == Code::key_reused) return take_seat(flow, world);
    if (!spent && spent.error().code != Code::world_not_found) return flow->done(spent);
    flow->refused.emplace_back(world);
    pick(flow);
  });
}

// After an unknown outcome the seat is left to expire: the join may still take effect.
void Flows::give_up_seat(const FlowPtr& flow, const std::string& world, bool unmade,
                         const Error& error) {
  if (leaves_outcome_unknown(error)) return flow->done(error);
  release(flow, world, unmade, [flow, error](const Answer& /*released*/) { flow->done(error); });
}

void Flows::release(const FlowPtr& flow, const std::string& world, bool unmade,
                    Requester::Done done) {
  const Call& client = flow->call;
  requester_->submit(without_key(redirected(client, client.actor, calls::release,
                                            {{"world", world}, {"unmade", unmade}})),
                     std::move(done));
}

// The world is asked first, so that a join that it would refuse takes the user out of no other.
void Flows::join(const FlowPtr& flow, const std::string& world, const Requester::Done& done,
                 const Loan& loan) {
  requester_->submit(redirected(flow->call, world_actor(world), "world.join", {}),
                     [=, this](const Answer& answer) {
                       if (is_claim_awaited(answer)) {
                         return later(flow, [=, this] { join(flow, world, done, loan); });
                       }
                       if (is_not_yet(answer)) return borrow(flow, world, done, loan);
                       if (answer || loan.recalled_from.empty()) return done(answer);
                       go_back(flow, loan.recalled_from, answer, done);
                     });
}

void Flows::borrow(const FlowPtr& flow, const std::string& world, const Requester::Done& done,
                   const Loan& loan) {
  const Call& client = flow->call;
  const ActorId profile = profile_actor(client.input["game"].as<std::string>(), client.user);
  const Map request{{"world", world}, {"recall", !loan.recalled_from.empty()}};
  requester_->submit(without_key(redirected(client, profile, calls::borrow, request)),
                     [=, this](const Answer& answer) {
                       if (!answer && !is_not_yet(answer)) return done(answer);
                       const Value holder = answer ? result_in(answer)["lent_to"] : Value();
                       if (!holder.is_null()) {
                         return preview_move(flow, holder.as<std::string>(), world, done);
                       }
                       const auto again = [=, this] {
                         join(flow, world, done, {true, loan.recalled_from});
                       };
                       loan.is_asked_for ? later(flow, again) : again();
                     });
}

// `on_join` needs the profile, and getting that ends the user's stay elsewhere. So both worlds
// first run their hooks and undo them.
void Flows::preview_move(const FlowPtr& flow, const std::string& from, const std::string& to,
                         const Requester::Done& done) {
  const auto preview = [flow](const std::string& world, std::string_view op, const Map& fields) {
    Call call = without_key(redirected(flow->call, world_actor(world), op, fields));
    call.writes = false;
    return call;
  };
  requester_->submit(preview(from, calls::preview_leave, {}), [=, this](const Answer& left) {
    // It is on its way to or from there, or that world has lost it.
    if (is_not_yet(left)) return borrow(flow, to, done, {true, from});
    if (!left) return done(left);
    Call call = preview(to, calls::preview_join, {{"data", result_in(left)["data"]}});
    call.weight += left->size();
    requester_->submit(std::move(call), [=, this](const Answer& joined) {
      joined ? borrow(flow, to, done, {false, from}) : done(joined);
    });
  });
}

// The world has changed its mind since the preview.
void Flows::go_back(const FlowPtr& flow, const std::string& world, const Answer& refusal,
                    const Requester::Done& done) {
  if (leaves_outcome_unknown(refusal.error())) return done(refusal);
  const auto back = std::make_shared<Flow>(Flow{
      without_key(flow->call), [=](const Answer& /*joined*/) { done(refusal); }, flow->deadline});
  join(back, world, back->done);
}

void Flows::read_profile(const FlowPtr& flow) {
  const auto answer_with = [this, flow](const Answer& read) {
    if (is_not_yet(read)) return later(flow, [this, flow] { read_profile(flow); });
    flow->done(read ? to_msgpack(Map{{"data", result_in(read)["data"]}}) : read);
  };
  requester_->submit(flow->call, [this, flow, answer_with](const Answer& answer) {
    const Value holder = answer ? result_in(answer)["lent_to"] : Value();
    if (holder.is_null()) return answer_with(answer);
    requester_->submit(
        redirected(flow->call, world_actor(holder.as<std::string>()), calls::read_loan, {}),
        answer_with);
  });
}

void Flows::insist(const FlowPtr& flow) {
  requester_->submit(flow->call, [this, flow](const Answer& answer) {
    is_not_yet(answer) ? later(flow, [this, flow] { insist(flow); }) : flow->done(answer);
  });
}

}  // namespace tenure::actors
