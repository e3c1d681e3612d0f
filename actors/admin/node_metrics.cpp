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

void ask_for_metrics(const Value& input, Requester& requester, const Requester::Done& done) {
  const NodeName& self = requester.origin().node;
  Fields fields(input);
  const NodeName node = fields.optional_id("node", longest_node_name).value_or(self);
  if (const Status read = fields.status(); !read) return done(read.error());
  if (node == self) return done(metrics_of(self));
  if (std::ranges::count(requester.view().up, node) == 0) {
    return done(Error{Code::unavailable,
                      "no node " + quote(node) + " is within reach; admin.status lists the nodes"});
  }
  requester.submit({.actor = {.partition = std::string(metrics_service), .name = node},
                    .op = std::string(node_op),
                    .admin = true,
                    .input = Binary{},
                    .weight = sizeof(Call)},
                   done);
}

}  // namespace tenure::actors
