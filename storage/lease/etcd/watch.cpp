#include "storage/lease/etcd/watch.hpp"

#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::lease {

void Watch::start(replication::Revision listed) {
  seen_ = listed;
  open();
}

void Watch::on_healthy(bool recovered) {
  if (recovered || call_ == 0) open();
}

void Watch::open() {
  loop_->cancel(call_);
  member_ = endpoints_->current();
  if (!seen_) return list();
  Map request = mirror_->keys().everything();
  // Not from the next revision: if etcd compacted exactly there, it would hide a deletion in it.
  request["start_revision"] = std::to_string(seen_->value);
  call_ = loop_->send({.url = endpoints_->url("/v3/watch"),
                       .body = Map{{"create_request", std::move(request)}},
                       .done = [this](const HttpReply& reply) { fail(reply.failure); },
                       .on_line = [this](const Value& line) { on_line(line); }});
}

void Watch::list() {
  const auto done = [this](const HttpReply& reply) {
    if (!reply.ok()) return fail(reply.failure);
    const Value& listing = range_in(reply.body);
    if (revision_of(listing).value == 0) return fail("the answer to a listing is malformed");
    mirror_->on_listing(listing);
    start(revision_of(listing));
  };
  const Keyspace& keys = mirror_->keys();
  call_ = loop_->send({endpoints_->url("/v3/kv/txn"), keys.read_through_log(keys.everything()),
                       2 * most_patience, done});
}

void Watch::on_line(const Value& line) {
  const Value& result = line["result"];
  if (number_in(result["compact_revision"]) != 0) {
    seen_.reset();
    return open();
  }
  if (result.is_null() || result["canceled"] == Value(true)) {
    return fail("the watch was ended: " + quote(to_json(line)));
  }
  // etcd never splits the changes of one revision between lines.
  const replication::Revision before = *seen_;
  Array fresh;
  for (const Value& change : items_in(result["events"])) {
    const replication::Revision revision{number_in(change["kv"]["mod_revision"])};
    if (revision <= before) continue;
    seen_ = revision;
    fresh.push_back(change);
  }
  mirror_->on_changes(fresh);
}

void Watch::fail(const std::string& cause) {
  loop_->cancel(std::exchange(call_, 0));
  endpoints_->failed(member_, cause);
}

}  // namespace tenure::lease
