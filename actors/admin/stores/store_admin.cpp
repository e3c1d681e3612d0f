#include "actors/admin/stores/store_admin.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "actors/admin/stores/world_page.hpp"
#include "actors/node/node_service.hpp"
#include "storage/layout.hpp"
#include "wire/fields.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t pin_id_bytes = 64;
constexpr std::int64_t usual_worlds_page = 100;
constexpr std::int64_t largest_worlds_page = 1000;

using NodeSet = std::set<NodeName>;
using NodeAnswers = std::map<NodeName, std::string>;
using Gathered = std::function<void(const Result<NodeAnswers>&)>;

void order_store(Requester& requester, const NodeName& node, const StoreOrder& order,
                 Requester::Done done) {
  std::string packed = pack(order);
  const std::size_t weight = sizeof(Call) + packed.size();
  requester.submit({.actor = {.name = node},
                    .op = std::string(node_op),
                    .admin = true,
                    .input = Binary{std::move(packed)},
                    .weight = weight},
                   std::move(done));
}

// `done` gets the first error as soon as it comes. There is at least one node.
void order_stores(Requester& requester, const NodeSet& nodes, const StoreOrder& order,
                  Gathered done) {
  struct Gathering {
    std::size_t expected = 0;
    Gathered done;
    NodeAnswers answers;
  };
  const auto all = std::make_shared<Gathering>(Gathering{nodes.size(), std::move(done)});
  for (const NodeName& node : nodes) {
    order_store(requester, node, order, [all, node](const Answer& answer) {
      if (!all->done) return;
      if (!answer) return std::exchange(all->done, {})(answer.error());
      all->answers.emplace(node, *answer);
      if (all->answers.size() == all->expected) std::exchange(all->done, {})(all->answers);
    });
  }
}

void drop_pin(Requester& requester, const NodeSet& nodes, const std::string& pin) {
  order_stores(requester, nodes, {StoreOrder::Kind::drop, pin}, [](const auto& /*answers*/) {});
}

Error shard_not_served(std::size_t shard) {
  return {Code::unavailable,
          "shard " + std::to_string(shard) + " is changing hands, or has no owner within reach"};
}

Result<NodeSet> serving_owners(const ClusterView& view) {
  NodeSet owners;
  for (std::size_t shard = 0; shard < view.shards.size(); ++shard) {
    if (!view.shards[shard].serving) return shard_not_served(shard);
    owners.insert(view.shards[shard].record.owner);
  }
  return owners;
}

Status check_each_shard_once(const Marks& marks, std::size_t shards) {
  std::map<std::size_t, int> counts;
  for (const StoreOrder::Mark& mark : marks) ++counts[mark.shard.value];
  for (std::size_t shard = 0; shard < shards; ++shard) {
    if (counts[shard] != 1) return shard_not_served(shard);
  }
  return {};
}

// Appends the marks, and gives them as {node, shard, epoch, index}.
Result<Array> describe_marks(const Result<NodeAnswers>& answers, Marks& all) {
  if (!answers) return answers.error();
  Array described;
  for (const auto& [node, packed] : *answers) {
    const Result<Marks> marks = unpack<Marks>(packed);
    if (!marks) return marks.error();
    for (const StoreOrder::Mark& mark : *marks) {
      all.push_back(mark);
      described.emplace_back(Map{{"node", node},
                                 {"shard", mark.shard.value},
                                 {"epoch", mark.position.epoch.value},
                                 {"index", mark.position.index}});
    }
  }
  return described;
}

ShardId shard_field(Fields& fields, const ClusterView& view) {
  const auto shard = fields.optional_integer("shard", 0, std::ssize(view.shards) - 1);
  if (!shard) fields.reject("shard", "is missing");
  return {static_cast<std::uint16_t>(shard.value_or(0))};
}

// Each owner has looked only so far, and the page may show nothing beyond the nearest of those.
Answer merge_worlds(const NodeAnswers& answers, std::size_t limit, std::size_t shards) {
  Marks marks;
  Array worlds;
  std::string next;
  for (const auto& [node, packed] : answers) {
    Result<WorldPage> page = unpack<WorldPage>(packed);
    if (!page) return page.error();
    marks.insert(marks.end(), page->marks.begin(), page->marks.end());
    if (!page->reached.empty() && (next.empty() || lists_before(page->reached, next)))
      next = page->reached;
    for (Value& world : page->worlds) {
      world.as<Map>().emplace("owner", node);
      worlds.push_back(std::move(world));
    }
  }
  if (const Status whole = check_each_shard_once(marks, shards); !whole) return whole.error();
  const auto id_of = [](const Value& world) -> std::string_view {
    return world["world"].as<std::string>();
  };
  std::ranges::sort(worlds, lists_before, id_of);
  if (!next.empty())
    std::erase_if(worlds, [&](const Value& world) { return lists_before(next, id_of(world)); });
  if (worlds.size() > limit) {
    worlds.resize(limit);
    next = id_of(worlds.back());
  }
  Map result{{"worlds", std::move(worlds)}};
  if (!next.empty()) result.emplace("next", next);
  return to_msgpack(result);
}

}  // namespace

// No node is released before all have held, which is what makes the cut consistent.
void cut_cluster(const FlowPtr& flow) {
  Fields fields(flow->call.input);
  const config::Config& config = flow->host.config;
  Requester& requester = flow->host.requester;
  const Requester::Done& done = flow->done;

  const std::int64_t hold =
      fields.optional_integer("hold_ms", 1, longest_hold.count()).value_or(100);
  if (const Status read = fields.status(); !read) return done(read.error());
  const Result<NodeSet> owners = serving_owners(requester.view());
  if (!owners) return done(owners.error());
  const std::string pin = to_hex(random_bits());
  const auto fail = [&requester, nodes = *owners, pin, done](const Error& error) {
    drop_pin(requester, nodes, pin);
    done(error);
  };
  const auto all_held = [&config, &requester, nodes = *owners, pin, done,
                         fail](const Result<NodeAnswers>& answers) {
    Marks marks;
    const Result<Array> copies = describe_marks(answers, marks);
    const Status whole =
        copies ? check_each_shard_once(marks, config.cluster.shards) : copies.error();
    if (!whole) return fail(whole.error());
    const std::string cut = to_msgpack(Map{{"pin", pin},
                                           {"cluster", config.cluster.name},
                                           {"format", storage::format_version},
                                           {"copies", *copies}});
    order_stores(requester, nodes, {StoreOrder::Kind::release, pin},
                 [cut, done, fail](const Result<NodeAnswers>& released) {
                   if (!released) return fail(released.error());
                   done(cut);
                 });
  };
  order_stores(requester, *owners, {StoreOrder::Kind::hold, pin, static_cast<std::uint64_t>(hold)},
               all_held);
}

void pin_copies(const FlowPtr& flow) {
  Fields fields(flow->call.input);
  Requester& requester = flow->host.requester;
  const Requester::Done& done = flow->done;

  const ShardId shard = shard_field(fields, requester.view());
  if (const Status read = fields.status(); !read) return done(read.error());
  const ShardView& known = requester.view().shards[shard.value];
  NodeSet nodes;
  for (const replication::Member& member : known.record.in_sync) nodes.insert(member.node);
  if (!known.serving || nodes.empty()) return done(shard_not_served(shard.value));
  const std::string pin = to_hex(random_bits());
  order_stores(requester, nodes, {.kind = StoreOrder::Kind::pin, .pin = pin, .mark = {shard}},
               [&requester, nodes, pin, done](const Result<NodeAnswers>& answers) {
                 Marks marks;
                 const Result<Array> copies = describe_marks(answers, marks);
                 if (copies) return done(to_msgpack(Map{{"pin", pin}, {"copies", *copies}}));
                 drop_pin(requester, nodes, pin);
                 done(copies.error());
               });
}

void order_pin(StoreOrder::Kind kind, const FlowPtr& flow) {
  Fields fields(flow->call.input);
  const config::Config& config = flow->host.config;
  Requester& requester = flow->host.requester;
  const Requester::Done& done = flow->done;

  StoreOrder order{kind, fields.id("pin", pin_id_bytes)};
  const NodeName node = fields.id("node", config.limits.id_bytes);
  if (kind == StoreOrder::Kind::read || kind == StoreOrder::Kind::digest) {
    const auto natural = [&](std::string_view name) {
      return static_cast<std::uint64_t>(fields.optional_integer(name, 0, INT64_MAX).value_or(0));
    };
    order.mark = {shard_field(fields, requester.view()), {{natural("epoch")}, natural("index")}};
    const std::optional<std::string> from =
        from_base64(fields.optional_text("from", config.limits.frame_bytes).value_or(""));
    if (!from) fields.reject("from", "must be the \"next\" of the page before, in base64");
    order.from = from.value_or("");
  }
  if (const Status read = fields.status(); !read) return done(read.error());
  order_store(requester, node, order, done);
}

void list_all_worlds(const FlowPtr& flow) {
  Fields fields(flow->call.input);
  const config::Config& config = flow->host.config;
  Requester& requester = flow->host.requester;
  const Requester::Done& done = flow->done;

  const std::size_t id_bytes = config.limits.id_bytes;
  const WorldQuery query{
      fields.optional_text("game", id_bytes).value_or(""),
      fields.optional_text("search", id_bytes).value_or(""),
      fields.optional_text("after", id_bytes).value_or(""),
      static_cast<std::uint64_t>(
          fields.optional_integer("limit", 1, largest_worlds_page).value_or(usual_worlds_page))};
  if (const Status read = fields.status(); !read) return done(read.error());
  const Result<NodeSet> owners = serving_owners(requester.view());
  if (!owners) return done(owners.error());
  order_stores(
      requester, *owners, {.kind = StoreOrder::Kind::worlds, .query = query},
      [&config, limit = query.limit, done](const Result<NodeAnswers>& answers) {
        done(answers ? merge_worlds(*answers, limit, config.cluster.shards) : answers.error());
      });
}

}  // namespace tenure::actors
