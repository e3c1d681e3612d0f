#include "actors/chat/channel.hpp"

#include "game/chat.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

class ChannelKind final : public Kind {
 public:
  ChannelKind(const config::Chat& settings, std::shared_ptr<Roster> roster)
      : kept_(2 * settings.history_limit),
        roster_(std::move(roster)),
        channel_({settings.history_limit, settings.max_body_length, settings.min_interval}) {}

  Traits traits() const override { return {.history = kept_, .refolded = kept_}; }

  Status restore(std::string_view part, std::string_view /*bytes*/) override {
    return Error{Code::corrupt, "a channel has no snapshot, but has the part " + quote(part)};
  }

  Status fold(std::string_view event) override {
    Result<game::ChatMessage> message = unpack<game::ChatMessage>(event);
    if (!message) return message.error();
    channel_.add(*std::move(message));
    return {};
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (const Result<Seq> member = roster_->require(call.user); !member) return member.error();
    if (call.op == "chat.send") return send(call, effects);
    if (call.op == "chat.history") return channel_.history(call.input);
    return unknown_op(call.op);
  }

 private:
  Result<Value> send(const Call& call, Effects& effects) {
    Fields fields(call.input);
    // The rules limit a body after they have trimmed it.
    const std::string body = fields.text("body", std::numeric_limits<std::size_t>::max());
    if (const Status read = fields.status(); !read) return read.error();
    Result<game::ChatMessage> message = channel_.prepare(call.user, body, effects.now);
    if (!message) return message.error();
    message->seq = effects.seq;
    effects.event = pack(*message);
    Map reply{{"seq", message->seq.value}, {"at", message->at}};
    channel_.add(*std::move(message));
    return reply;
  }

  std::uint64_t kept_;
  std::shared_ptr<Roster> roster_;
  game::Channel channel_;
};

}  // namespace

std::unique_ptr<Kind> make_channel(const config::Chat& settings, std::shared_ptr<Roster> roster) {
  return std::make_unique<ChannelKind>(settings, std::move(roster));
}

}  // namespace tenure::actors
