// A node's part in a cut, stepped by hand.
#include "actors/admin/stores/store_service.hpp"

#include "actors/admin/stores/orders.hpp"
#include "tests/storage/local_shards.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

struct HeldNode {
  HeldNode() { must(order(StoreOrder::Kind::hold)); }

  Answer order(StoreOrder::Kind kind) {
    const Call call{.input = Binary{pack(StoreOrder{kind, "pin", 1000})}};
    service->serve({.call = std::make_shared<const Call>(call)});
    must(local.settle());
    const std::vector<Reply> replies = service->flush();
    REQUIRE(replies.size() == 1);
    return std::get<Answer>(replies.front().response);
  }

  void pass(Millis time) {
    local.now += time;
    must(local.settle());
    CHECK(service->flush().empty());
  }

  testing::LocalShards local;
  std::unique_ptr<NodeService> service = make_store_service(*local.shards, [] {});
};

}  // namespace

TEST_CASE_METHOD(HeldNode, "a hold ends with its release and a repeat of it changes nothing") {
  CHECK(service->holds_outputs());
  const std::string marks = must(order(StoreOrder::Kind::hold));
  must(order(StoreOrder::Kind::release));
  must(local.shards->commit({}, {"w", local.epoch(), {}, Seq{1}}));
  must(local.settle());
  CHECK(must(order(StoreOrder::Kind::hold)) == marks);
  CHECK_FALSE(service->holds_outputs());
  must(order(StoreOrder::Kind::release));
}

TEST_CASE_METHOD(HeldNode, "a hold that has run out fails its cut and a forgotten pin goes") {
  pass(Millis{1000});
  CHECK_FALSE(service->holds_outputs());
  CHECK(error_of(order(StoreOrder::Kind::release)).code == Code::unavailable);
  must(order(StoreOrder::Kind::keep));
  pass(pin_lifetime);
  CHECK(error_of(order(StoreOrder::Kind::keep)).code == Code::unavailable);
}

TEST_CASE_METHOD(HeldNode, "a shard that changes hands during a hold fails the cut") {
  replication::Record record = local.shards->replica({}).lease().record;
  record.epoch = record.epoch.next();
  local.set_record({}, record);
  pass(Millis{0});
  CHECK_THAT(error_of(order(StoreOrder::Kind::release)).message, Catch::Contains("handed"));
  CHECK_FALSE(service->holds_outputs());
}

}  // namespace tenure::actors
