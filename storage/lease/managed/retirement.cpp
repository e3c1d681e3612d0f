#include "storage/lease/managed/retirement.hpp"

#include <spdlog/spdlog.h>

namespace tenure::lease {
namespace {

constexpr Millis retirement_gap{500};

bool has_member_to_retire(const replication::NodeEntry& node) {
  return node.state == replication::NodeEntry::State::removed && !node.etcd.empty();
}

}  // namespace

void Retirement::rest() {
  loop_->after(retirement_gap, [this] { look(); });
}

void Retirement::look() {
  if (!mirror_->membership()) return rest();
  const auto& nodes = mirror_->membership()->nodes;
  const auto due = std::ranges::find_if(nodes, has_member_to_retire);
  if (due == nodes.end()) return rest();
  const auto done = [this, node = due->name](const HttpReply& reply) {
    const Array& members = items_in(reply.body["members"]);
    if (reply.ok() && !members.empty()) return retire(node, members);
    rest();
  };
  loop_->send({endpoints_->url("/v3/cluster/member/list"), Map{}, most_patience, done});
}

void Retirement::retire(const NodeName& node, const Array& members) {
  const auto member =
      std::ranges::find_if(members, [&](const Value& each) { return each["name"] == Value(node); });
  if (member == members.end()) {
    const auto note = [node](replication::Membership& membership) -> Status {
      for (replication::NodeEntry& entry : membership.nodes) {
        if (entry.name == node && has_member_to_retire(entry)) entry.etcd.clear();
      }
      return {};
    };
    return registrar_->amend(note, [this](const auto& /*outcome*/) { rest(); });
  }
  const auto done = [this, node, left = members.size() - 1](const HttpReply& reply) {
    if (reply.ok()) {
      spdlog::log(left < 3 ? spdlog::level::warn : spdlog::level::info,
                  "removed the etcd member of node {}; {} are left, and it takes 3 to survive the "
                  "loss of one",
                  node, left);
    }
    rest();
  };
  loop_->send({endpoints_->url("/v3/cluster/member/remove"), Map{{"ID", (*member)["ID"]}},
               most_patience, done});
}

}  // namespace tenure::lease
