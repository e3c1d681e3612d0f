// What one node reads from another: the link's frames, and the batches and commits in them.
#include "actors/kinds/addresses.hpp"
#include "actors/links/wire_link.hpp"
#include "actors/node/health.hpp"
#include "actors/node/peer_mail.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "wire/record.hpp"

namespace tenure::fuzz {
namespace {

using actors::Frame;

constexpr std::size_t peer_shards = 4;

bool check_batch(std::string_view bytes) {
  const Result<actors::Batch> batch = actors::read_batch(bytes, peer_shards);
  if (!batch) return false;
  const std::string again = pack(*batch);
  require(pack(*actors::read_batch(again, peer_shards)) == again, "a batch survives the trip");
  for (const actors::Request& request : batch->requests)
    require(request.call != nullptr, "a request has a call");
  for (const replication::Message& message : batch->replication) {
    require(message.shard.value < peer_shards, "a message names a shard");
    const auto* append = std::get_if<replication::Append>(&message.body);
    if (append == nullptr) continue;
    for (const replication::Entry& entry : append->entries) {
      if (entry.payload) std::ignore = unpack<storage::Commit>(*entry.payload);
    }
  }
  return true;
}

// In two pieces, as a socket may give them.
bool read_link(std::string_view input) {
  actors::WireLink link(std::nullopt);
  std::vector<Frame> frames;
  const std::size_t half = input.size() / 2;
  bool is_sound =
      link.receive(input.substr(0, half), frames) && link.receive(input.substr(half), frames);
  for (const Frame& frame : frames) {
    if (frame.type == Frame::Type::heartbeat)
      std::ignore = unpack<actors::NodeStatus>(frame.payload);
    if (frame.type == Frame::Type::batch || frame.type == Frame::Type::replication) {
      is_sound = check_batch(frame.payload) && is_sound;
    }
  }
  link.take_output();
  // Most changes to a frame break its length, so the bytes are also tried as a batch alone.
  return check_batch(input) || (is_sound && !frames.empty());
}

std::vector<std::string> link_seeds() {
  using namespace replication;
  const storage::Commit commit{
      "ww1", Epoch{2}, Seq{4}, Seq{5}, {{storage::Write::Kind::put, "l1", "step"}}};
  const Payload payload = std::make_shared<const std::string>(pack(commit));
  const Lease lease{ShardId{1}, Revision{9}, {Epoch{2}, "a", {{"a", StoreId{1}}}, {"a", "b"}}};
  std::vector<actors::Batch> batches;
  for (const Message::Body& body : std::vector<Message::Body>{
           Append{1, {Epoch{1}, 3}, {{{Epoch{2}, 4}, payload}}}, Ack{StoreId{1}}, Reject{1, 2, 3},
           SnapshotPiece{1, {Epoch{1}, 3}, 0, payload}, SnapshotAck{}, Probe{}, ProbeReply{},
           Fenced{}, Announce{lease}}) {
    batches.push_back({.replication = {{ShardId{1}, Epoch{2}, body}}});
  }
  const actors::Call call{
      {actors::kinds::world, "w1"}, "world.command", "ada", false, true, "k", Map{{"n", 1}}};
  const actors::Request request{
      {"a", 7}, 2, 1, 1, 1, Epoch{2}, std::make_shared<const actors::Call>(call)};
  batches.push_back({.requests = {request}});
  for (const actors::Response& response : std::vector<actors::Response>{
           actors::Answer(to_msgpack(1)), actors::Answer(Error{Code::refused, "no", "why"}),
           actors::Bounce::busy,
           actors::Push{{1, 2}, 1, to_msgpack("a") + to_msgpack(1), Seq{3}}}) {
    batches.push_back({.replies = {reply_to(request, response)}});
  }
  std::vector<std::string> seeds;
  for (const actors::Batch& batch : batches) {
    actors::WireLink link(std::nullopt);
    link.send(Frame::Type::hello, "hello");
    link.send(Frame::Type::heartbeat, pack(actors::NodeStatus{}));
    link.send(Frame::Type::batch, seeds.emplace_back(pack(batch)));
    seeds.push_back(link.take_output());
  }
  return seeds;
}

}  // namespace

Target peer_target() {
  return {"peer", read_link, link_seeds};
}

}  // namespace tenure::fuzz
