#include "actors/gateway/node_metrics.hpp"

#include <algorithm>

#include "actors/failures/script_errors.hpp"
#include "actors/runtime/clocks.hpp"
#include "metrics/metrics.hpp"
#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

// A route of their own, so that they do not wait behind a backup's calls.
constexpr std::string_view metrics_partition = "metrics";
constexpr std::size_t longest_node_name = 32;

Answer metrics_of(const NodeName& self) {
  return to_msgpack(Map{{"node", self},
                        {"at", wall_now()},
                        {"metrics", metrics::snapshot()},
                        {"script_errors", last_script_errors()}});
}

class MetricsDesk final : public Desk {
 public:
  MetricsDesk(NodeName self, std::unique_ptr<Desk> rest)
      : self_(std::move(self)), rest_(std::move(rest)) {}

  void serve(Request request) override {
    if (request.call->actor.partition != metrics_partition) return rest_->serve(std::move(request));
    answered_.push_back(reply_to(request, metrics_of(self_)));
  }

  std::vector<Reply> flush() override {
    std::vector<Reply> replies = rest_->flush();
    std::ranges::move(answered_, std::back_inserter(replies));
    answered_.clear();
    return replies;
  }

  bool holds_outputs() const override { return rest_->holds_outputs(); }

 private:
  NodeName self_;
  std::unique_ptr<Desk> rest_;
  std::vector<Reply> answered_;
};

}  // namespace

void ask_for_metrics(const Value& input, Relay& relay, const Relay::Done& done) {
  const NodeName& self = relay.stream().node;
  Fields fields(input);
  const NodeName node = fields.optional_id("node", longest_node_name).value_or(self);
  if (const Status read = fields.status(); !read) return done(read.error());
  if (node == self) return done(metrics_of(self));
  if (std::ranges::count(relay.view().up, node) == 0) {
    return done(Error{Code::unavailable,
                      "no node " + quote(node) + " is within reach; admin.status lists the nodes"});
  }
  relay.submit({.actor = {.partition = std::string(metrics_partition), .name = node},
                .op = std::string(desk_op),
                .admin = true,
                .input = Binary{},
                .weight = sizeof(Call)},
               done);
}

std::unique_ptr<Desk> with_metrics(NodeName self, std::unique_ptr<Desk> rest) {
  return std::make_unique<MetricsDesk>(std::move(self), std::move(rest));
}

}  // namespace tenure::actors
