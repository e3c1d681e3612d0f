#include "storage/lease/etcd/liveness.hpp"

namespace tenure::lease {
namespace {

constexpr int lease_seconds = 5;
constexpr Millis renew_gap{1500};

}  // namespace

void Liveness::on_healthy(bool recovered) {
  if (recovered) step();
}

void Liveness::step() {
  loop_->cancel(pending_);
  if (mirror_->is_lost()) return;
  if (lease_ == 0) return grant();
  renew();
}

void Liveness::grant() {
  call("/v3/lease/grant", {{"TTL", lease_seconds}}, [this](const Value& answer) {
    lease_ = number_in(answer["ID"]);
    if (lease_ == 0) return step_after(renew_gap);
    put_key();
  });
}

// This also takes the key from the lease of an earlier run, which would otherwise delete it.
void Liveness::put_key() {
  attached_ = false;
  Map request = mirror_->keys().put(std::string(Keyspace::alive) + self_, "");
  request["lease"] = std::to_string(lease_);
  call("/v3/kv/put", std::move(request), [this](const Value& /*answer*/) {
    attached_ = true;
    step_after(renew_gap);
  });
}

void Liveness::renew() {
  call("/v3/lease/keepalive", {{"ID", std::to_string(lease_)}}, [this](const Value& answer) {
    if (answer["result"].is_null()) return step_after(least_patience);
    const bool expired = number_in(answer["result"]["TTL"]) == 0;
    if (expired) return grant();
    if (attached_ && mirror_->is_alive(self_)) return step_after(renew_gap);
    put_key();
  });
}

void Liveness::call(std::string_view path, Map request,
                    std::function<void(const Value&)> on_answer) {
  const auto done = [this, on_answer = std::move(on_answer)](const HttpReply& reply) {
    if (reply.ok()) return on_answer(reply.body);
    step_after(least_patience);
  };
  pending_ = loop_->send({endpoints_->url(path), std::move(request), most_patience, done});
}

void Liveness::step_after(Millis delay) {
  pending_ = loop_->after(delay, [this] { step(); });
}

}  // namespace tenure::lease
