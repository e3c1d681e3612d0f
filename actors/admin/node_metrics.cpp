#include "actors/admin/node_metrics.hpp"

#include <algorithm>

#include "actors/admin/script_errors.hpp"
#include "actors/protocol/clocks.hpp"
#include "support/metrics/metrics.hpp"
#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t longest_node_name = 32;

}  // namespace

Answer metrics_of(const NodeName& self) {
  return to_msgpack(Map{{"node", self},
                        {"at", wall_now()},
                        {"metrics", metrics::snapshot()},
                        {"script_errors", last_script_errors()}});
}

void ask_for_metrics(const FlowPtr& flow) {
  const NodeName& self = flow->node();
  const Requester::Done& done = flow->done;
  Fields fields(flow->call.input);
  const NodeName node = fields.optional_id("node", longest_node_name).value_or(self);
  if (const Status read = fields.status(); !read) return done(read.error());
  if (node == self) return done(metrics_of(self));
  if (!flow->cluster().is_up(node)) {
    return done(Error{Code::unavailable,
                      "no node " + quote(node) + " is within reach; admin.status lists the nodes"});
  }
  flow->send({.actor = {.partition = std::string(metrics_service), .name = node},
              .op = std::string(node_op),
              .admin = true,
              .input = Binary{},
              .weight = sizeof(Call)},
             done);
}

}  // namespace tenure::actors
