#include "actors/kinds/webhook/webhook.hpp"

#include <spdlog/spdlog.h>
#include <algorithm>
#include <future>

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/plugins/http_poster.hpp"
#include "actors/plugins/lifecycle.hpp"
#include "actors/plugins/tally.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr Millis first_post_retry{250};
constexpr Millis longest_post_retry{60000};
constexpr Millis post_lifetime = std::chrono::hours(24);
// So that a backlog_bytes that was lowered is reached over several commits.
constexpr int most_posts_dropped_at_once = 256;

// A row of Table::extra, by number.
struct QueuedPost {
  std::string id;
  std::string body;
  Timestamp queued_at = 0;
  // The world that takes it back if it is given up. Empty if it is then dropped.
  std::string world;
  UserId by;

  std::size_t weight() const { return id.size() + body.size(); }
  static auto fields(auto& self) {
    return std::tie(self.id, self.body, self.queued_at, self.world, self.by);
  }
};

// The one snapshot row.
struct PostQueue {
  // The posts from `first` up to `end` wait.
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;
  std::uint64_t dropped = 0;
  // After the last attempt, unless it succeeded.
  std::int64_t retry_ms = 0;
  Timestamp retry_at = 0;

  bool empty() const { return first == end; }
  static auto fields(auto& self) {
    return std::tie(self.first, self.end, self.bytes, self.dropped, self.retry_ms, self.retry_at);
  }
};

// A letter comes only from a durable commit, so a post may leave before this actor's own commit of
// it is durable: at worst it is sent again.
class WebhookKind final : public DeclaredKind {
 public:
  explicit WebhookKind(const KindContext& context)
      : DeclaredKind(context),
        config_(&context.node.config),
        poster_(context.node.lifecycle != nullptr ? context.node.lifecycle->poster() : nullptr),
        activation_(&context.activation),
        rows_(&context.rows) {}

  Status restore(std::string_view /*part*/, std::string_view bytes) override {
    const Result<PostQueue> stored = unpack<PostQueue>(bytes);
    if (!stored) return stored.error();
    queue_ = *stored;
    return {};
  }

  Status enqueue(const Letter& letter, Effects& effects) {
    const auto& id = letter.input["id"].as<std::string>();
    // A world may tick with no one to hold it back, and its next transition outdates this one.
    const auto* by = letter.input["by"].get_if<std::string>();
    const QueuedPost post{id, letter.input["body"].as<std::string>(), effects.now,
                          id.ends_with("on_state_transition") ? "" : letter.peer.partition,
                          by != nullptr ? *by : ""};
    for (int n = 0; n < most_posts_dropped_at_once && !queue_.empty() &&
                    queue_.bytes + post.weight() > config_->webhook.backlog_bytes;
         ++n) {
      give_up("the queue has reached webhook.backlog_bytes", effects);
    }
    effects.rows.set(Table::extra, numbered(queue_.end++), pack(post));
    queue_.bytes += post.weight();
    save(effects);
    return {};
  }

  // While a post is in flight, the alarm is near, which keeps the actor in memory.
  std::optional<Timestamp> alarm() const override {
    if (poster_ == nullptr || queue_.empty()) return std::nullopt;
    return flight_ ? flight_->look_at : queue_.retry_at;
  }

  void on_alarm(Effects& effects) override {
    if (flight_) {
      flight_->look_at = next_look(effects.now);
      return wake(effects);
    }
    if (std::optional<QueuedPost> post = oldest()) return send(*std::move(post), effects.now);
    give_up("its row is damaged", effects);
    queue_.retry_at = effects.now + 1;
    save(effects);
  }

  void wake(Effects& effects) override {
    if (!flight_ || flight_->outcome.wait_for(Millis{0}) != std::future_status::ready) return;
    const Status outcome = flight_->outcome.get();
    // It may have been dropped meanwhile.
    const bool is_queued = flight_->number == queue_.first;
    const bool is_old = effects.now - flight_->queued_at > post_lifetime.count();
    flight_.reset();
    if (outcome) {
      if (is_queued) pop(effects);
      queue_.retry_ms = queue_.retry_at = 0;
    } else {
      back_off(outcome.error(), effects.now);
      if (is_queued && is_old)
        give_up("the receiver has not taken it for a day: " + outcome.error().message, effects);
    }
    save(effects);
  }

 private:
  struct Flight {
    std::uint64_t number = 0;
    Timestamp queued_at = 0;
    Timestamp look_at = 0;
    std::future<Status> outcome;
  };

  Timestamp next_look(Timestamp now) const {
    return now + std::min(config_->timing.evict_after, Millis{1000}).count();
  }

  std::optional<QueuedPost> oldest() {
    const Result<std::optional<std::string>> row = rows_->get(Table::extra, numbered(queue_.first));
    Result<QueuedPost> post = unpack<QueuedPost>(row ? row->value_or("") : "");
    return post ? std::optional(*std::move(post)) : std::nullopt;
  }

  void send(QueuedPost post, Timestamp now) {
    const auto outcome = std::make_shared<std::promise<Status>>();
    flight_ = {queue_.first, post.queued_at, next_look(now), outcome->get_future()};
    // Kept here too, so that a poster that has stopped breaks no promise.
    promise_ = outcome;
    poster_->post(post.id, std::move(post.body),
                  [outcome, wake = activation_->wake](Status status) {
                    outcome->set_value(std::move(status));
                    wake();
                  });
  }

  void back_off(const Error& error, Timestamp now) {
    queue_.retry_ms = std::clamp<std::int64_t>(2 * queue_.retry_ms, first_post_retry.count(),
                                               longest_post_retry.count());
    queue_.retry_at = now + queue_.retry_ms;
    if (!failures_.count()) return;
    spdlog::warn("the webhook failed for shard {}: {}; posts that wait: {}",
                 activation_->shard.value, error.message, queue_.end - queue_.first);
  }

  void pop(Effects& effects) {
    const std::optional<QueuedPost> post = oldest();
    queue_.bytes -= std::min<std::uint64_t>(queue_.bytes, post ? post->weight() : 0);
    effects.rows.set(Table::extra, numbered(queue_.first++), std::nullopt);
    if (queue_.empty()) queue_.bytes = 0;
  }

  void give_up(std::string_view cause, Effects& effects) {
    std::optional<QueuedPost> post = oldest();
    pop(effects);
    if (post && !post->world.empty()) {
      Map input{{"id", post->id}, {"body", post->body}, {"by", post->by}, {"cause", cause}};
      effects.letters.push_back(
          {world_actor(post->world), std::string(letters::unposted), std::move(input)});
      return;
    }
    ++queue_.dropped;
    if (!drops_.count()) return;
    spdlog::warn("the webhook dropped a post of shard {}: {}; dropped there so far: {}",
                 activation_->shard.value, cause, queue_.dropped);
  }

  void save(Effects& effects) const { effects.rows.set(Table::snapshot, "queue", pack(queue_)); }

  const config::Config* config_;
  // With none, the posts wait.
  HttpPoster* poster_;
  const Activation* activation_;
  OwnRows* rows_;
  PostQueue queue_;
  std::optional<Flight> flight_;
  std::shared_ptr<std::promise<Status>> promise_;
  Tally failures_;
  Tally drops_;
};

std::string describe_webhook(const ActorId& actor) {
  return "the webhook queue " + quote(actor.partition);
}

}  // namespace

const KindSpec* webhook_kind() {
  static const KindSpec spec =
      declare_kind<WebhookKind>(kinds::webhook, describe_webhook, no_address, {},
                                {
                                    {letters::post, &WebhookKind::enqueue},
                                });
  return &spec;
}

}  // namespace tenure::actors
