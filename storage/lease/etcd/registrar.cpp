#include "storage/lease/etcd/registrar.hpp"

#include "storage/lease/etcd/membership_json.hpp"

namespace tenure::lease {
namespace {

constexpr std::size_t most_amendments = 64;
constexpr Millis amendment_time{6000};
constexpr Millis amendment_gap{50};

}  // namespace

void Registrar::amend(replication::Amendment amendment, Amended done) {
  if (jobs_.size() >= most_amendments) {
    return done(Error{Code::overloaded, std::to_string(most_amendments) +
                                            " changes of the cluster are waiting for etcd; "
                                            "try again later"});
  }
  jobs_.push_back({std::move(amendment), std::move(done), Clock::now() + amendment_time});
  if (jobs_.size() == 1) read();
}

void Registrar::read() {
  if (Clock::now() >= jobs_.front().deadline) {
    return finish(Error{Code::unavailable,
                        "etcd did not confirm the change, which may or may not have been made; "
                        "a majority of its members must be running, and it is safe to ask again"});
  }
  call("/v3/kv/range", mirror_->keys().key(Keyspace::membership),
       [this](const Value& answer) { write(mirror_->keys().read_range(answer)); });
}

void Registrar::write(const std::vector<KeyValue>& found) {
  if (!found.empty()) {
    if (const Status taken = mirror_->on_membership(found[0]); !taken) return finish(taken);
  }
  const replication::Membership& known = mirror_->membership() ? *mirror_->membership() : first_;
  const Result<replication::Membership> next = replication::amended(known, jobs_.front().amendment);
  if (!next) return finish(next.error());
  if (!found.empty() && *next == known) return finish({});

  const Keyspace& keys = mirror_->keys();
  const replication::Revision compared = found.empty() ? replication::Revision{} : known.revision;
  const std::string value = encode(*next);
  Map transaction{{"compare", Array{keys.has_value(Keyspace::cluster, mirror_->identity()),
                                    keys.has_revision(Keyspace::membership, compared)}},
                  {"success", Array{Map{{"request_put", keys.put(Keyspace::membership, value)}}}}};
  call("/v3/kv/txn", std::move(transaction), [this, value](const Value& answer) {
    if (answer["succeeded"] != Value(true))
      return void(loop_->after(amendment_gap, [this] { read(); }));
    finish(mirror_->on_membership({std::string(Keyspace::membership), value, revision_of(answer)}));
  });
}

void Registrar::call(std::string_view path, Map request,
                     std::function<void(const Value&)> on_answer) {
  const auto done = [this, member = endpoints_->current(),
                     next = std::move(on_answer)](const HttpReply& reply) {
    if (reply.ok() && revision_of(reply.body).value != 0) return next(reply.body);
    endpoints_->failed(member, reply.failure);
    loop_->after(amendment_gap, [this] { read(); });
  };
  loop_->send({endpoints_->url(path), std::move(request), most_patience, done});
}

void Registrar::finish(const Status& outcome) {
  const Amended done = std::move(jobs_.front().done);
  jobs_.pop_front();
  if (!jobs_.empty()) read();
  if (outcome) return done(mirror_->membership());
  done(outcome.error());
}

}  // namespace tenure::lease
