#include "actors/gateway/request_head.hpp"

#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

// Such a map's header is one byte.
constexpr std::size_t most_head_fields = 15;

}  // namespace

std::optional<RequestHead> read_head(std::string_view frame, const KindTable& kinds,
                                     const config::Limits& limits) {
  Unpacker in(frame);
  const std::size_t count = in.map();
  if (count > most_head_fields) return std::nullopt;
  RequestHead head;
  head.other_fields.reserve(frame.size());
  Packer others(head.other_fields);
  others.map(0);
  for (std::size_t left = count; left > 0 && in.ok(); --left) {
    const std::string_view name = in.text();
    if (name == "op") {
      if (std::exchange(head.operation, kinds.operation(in.text())) != nullptr) in.fail();
      if (head.operation == nullptr || head.operation->pace == Pace::usual) in.fail();
    } else if (name == "id") {
      if (!std::exchange(head.id, in.integer()).is_null()) in.fail();
    } else if (name == "world") {
      if (!std::exchange(head.world, in.text()).empty() || head.world.empty()) in.fail();
    } else if (name == "key") {
      in.fail();
    } else {
      const std::string_view value = in.skip();
      if (name == "quiet") head.is_quiet = Unpacker(value).boolean();
      others.text(name);
      others.raw(value);
      ++head.other_fields.front();
    }
  }
  if (!in.ok() || !in.is_at_end() || head.operation == nullptr ||
      head.operation->name.size() > limits.id_bytes || !is_id(head.world, limits.id_bytes)) {
    return std::nullopt;
  }
  return head;
}

Call call_from_head(RequestHead head, const Caller& caller) {
  const bool can_wait = head.id.is_null() && head.operation->pace == Pace::unanswered;
  return {.actor = {head.operation->kind->letter, std::string(head.world)},
          .op = std::string(head.operation->name),
          .user = caller.user,
          .admin = caller.admin,
          .writes = true,
          .weight = sizeof(Call) + head.other_fields.capacity(),
          .encoded_input = std::move(head.other_fields),
          .can_wait = can_wait};
}

}  // namespace tenure::actors
