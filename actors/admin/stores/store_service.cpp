#include "actors/admin/stores/store_service.hpp"

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <mutex>

#include "actors/admin/stores/row_page.hpp"
#include "actors/admin/stores/world_page.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t most_pins = 16;
// Orders that wait for leases to be confirmed, or for the thread.
constexpr std::size_t most_open_orders = 64;
constexpr Millis confirmation_patience{5000};

class StoreService final : public NodeService {
 public:
  StoreService(storage::ShardSet& shards, std::function<void()> wake)
      : shards_(&shards),
        database_(&shards.database()),
        wake_(std::move(wake)),
        thread_("tenure-reader", [this](const std::vector<Job>& jobs) { run(jobs); }) {}

  void serve(Request request) override {
    const auto* packed = request.call->input.get_if<Binary>();
    const Result<StoreOrder> order = unpack<StoreOrder>(packed != nullptr ? packed->bytes : "");
    if (!order) return answer(request, order.error());
    if (order->mark.shard.value >= shards_->size())
      return answer(request, Error{Code::bad_request, "there is no such shard"});
    if (order->kind == StoreOrder::Kind::drop) {
      pins_.erase(order->pin);
      return answer(request, to_msgpack(Map{}));
    }
    if (open_orders_ >= most_open_orders)
      return answer(request, trouble(Code::overloaded, "has too many reads of its store waiting"));
    if (order->kind == StoreOrder::Kind::worlds) return list(request, order->query);
    const Result<Pin*> pin = pin_for(*order);
    if (pin) {
      serve_pinned(request, *order, **pin);
    } else {
      answer(request, pin.error());
    }
  }

  std::vector<Reply> flush() override {
    const Millis now = shards_->env().now;
    std::erase_if(pins_, [&](const auto& pin) { return now - pin.second.used_at >= pin_lifetime; });
    for (auto& [id, pin] : pins_) {
      if (pin.hold == Hold::on && now >= pin.hold_until) pin.hold = Hold::broken;
    }
    unconfirmed_.remove_if([&](Unconfirmed& waiting) { return settle(waiting); });
    if (open_orders_ > 0) {
      const std::scoped_lock lock(mutex_);
      open_orders_ -= finished_.size();
      std::ranges::move(std::exchange(finished_, {}), std::back_inserter(replies_));
    }
    return std::exchange(replies_, {});
  }

  bool holds_outputs() const override {
    return std::ranges::any_of(pins_, [](const auto& pin) { return pin.second.hold == Hold::on; });
  }

 private:
  enum class Hold { none, on, released, broken };

  // What the thread uses of a pin.
  struct Reading {
    storage::Moment moment;
    std::optional<storage::FrozenShard> shard;
  };
  struct Pin {
    std::shared_ptr<Reading> reading;
    Millis used_at{0};
    Hold hold = Hold::none;
    Millis hold_until{0};
    // A serving owner has committed its marker, so each position's epoch is that of the lease.
    Marks marks;
  };
  struct Job {
    Request request;
    // With none, the answer is an empty map, and waits behind no read.
    std::function<Answer()> work;
  };
  // It waits for the leases of `marks` to be confirmed (rule 9).
  struct Unconfirmed {
    Job job;
    Marks marks;
    std::vector<replication::Barrier> barriers;
    Millis until{0};
  };

  void answer(const Request& request, Answer outcome) {
    replies_.push_back(reply_to(request, std::move(outcome)));
  }

  Error trouble(Code code, const std::string& what) const {
    return {code, "node " + database_->identity().node + " " + what};
  }

  Result<Pin*> pin_for(const StoreOrder& order) {
    auto found = pins_.find(order.pin);
    if (found == pins_.end()) {
      if (order.kind != StoreOrder::Kind::hold && order.kind != StoreOrder::Kind::pin)
        return trouble(Code::unavailable, "has restarted, or has let go of the pinned state");
      if (pins_.size() >= most_pins)
        return trouble(Code::overloaded, "has too many backups and checks open; wait a minute");
      found = pins_.emplace(order.pin, Pin{std::make_shared<Reading>()}).first;
      Pin& pin = found->second;
      pin.reading->moment = storage::moment_of(*database_);
      if (order.kind == StoreOrder::Kind::hold) {
        pin.hold = Hold::on;
        pin.hold_until = shards_->env().now + std::min(Millis(order.hold_ms), longest_hold);
        pin.marks = served_marks();
      }
    }
    found->second.used_at = shards_->env().now;
    return &found->second;
  }

  // What is committed is synced here, so a moment that is taken with these has it in its log.
  Marks served_marks() const {
    Marks marks;
    for (ShardId shard; shard.value < shards_->size(); shard = shard.next()) {
      const replication::Replica& replica = shards_->replica(shard);
      if (replica.serving()) marks.push_back({shard, replica.log().at(replica.log().commit())});
    }
    return marks;
  }

  void serve_pinned(const Request& request, const StoreOrder& order, Pin& pin) {
    switch (order.kind) {
      case StoreOrder::Kind::hold:
        return answer(request, pack(pin.marks));
      case StoreOrder::Kind::release:
        if (pin.hold != Hold::on && pin.hold != Hold::released)
          return answer(request, trouble(Code::unavailable, "stopped waiting for the other nodes"));
        pin.hold = Hold::released;
        return confirm({request}, pin.marks);
      case StoreOrder::Kind::pin:
        return start({request, [this, shard = order.mark.shard, reading = pin.reading] {
                        const storage::FrozenShard frozen(*database_, reading->moment, shard);
                        return Answer(pack(Marks{{shard, frozen.position()}}));
                      }});
      case StoreOrder::Kind::read:
      case StoreOrder::Kind::digest:
        return start(
            {request, [this, order, reading = pin.reading] { return page(order, *reading); }});
      case StoreOrder::Kind::keep:
        return answer(request, to_msgpack(Map{}));
      default:
        return answer(request, trouble(Code::unknown_op, "does not know this order; upgrade it"));
    }
  }

  void list(const Request& request, const WorldQuery& query) {
    const Marks marks = served_marks();
    const auto work = [this, query, marks, moment = storage::moment_of(*database_)]() -> Answer {
      std::vector<storage::FrozenShard> frozen;
      for (const auto& [shard, position] : marks) {
        const Status ready = frozen.emplace_back(*database_, moment, shard).advance_to(position);
        if (!ready) return ready.error();
      }
      WorldPage found = list_worlds(frozen, query);
      found.marks = marks;
      return pack(found);
    };
    confirm({request, work}, marks);
  }

  bool still_serves(const Marks& marks) const {
    return std::ranges::all_of(marks, [&](const StoreOrder::Mark& mark) {
      return shards_->replica(mark.shard).serving() == mark.position.epoch;
    });
  }

  // Touching the shards also has their gates looked at again.
  void confirm(Job job, const Marks& marks) {
    Unconfirmed waiting{std::move(job), marks, {}, shards_->env().now + confirmation_patience};
    if (still_serves(marks)) {
      for (const StoreOrder::Mark& mark : marks)
        waiting.barriers.push_back(shards_->touch(mark.shard).confirm());
    }
    ++open_orders_;
    unconfirmed_.push_back(std::move(waiting));
  }

  // Returns whether the wait is over. A lease that is lost never comes back at the same epoch.
  bool settle(Unconfirmed& waiting) {
    const bool serves = still_serves(waiting.marks);
    const auto passed = [&](const StoreOrder::Mark& mark, replication::Barrier barrier) {
      return shards_->replica(mark.shard).passed(barrier);
    };
    const bool confirmed = serves && std::ranges::equal(waiting.marks, waiting.barriers, passed);
    if (!confirmed && serves && shards_->env().now < waiting.until) return false;
    --open_orders_;
    if (!confirmed) {
      answer(waiting.job.request,
             trouble(Code::unavailable, "has handed a shard over, or cannot reach its copies"));
    } else if (waiting.job.work) {
      start(std::move(waiting.job));
    } else {
      answer(waiting.job.request, to_msgpack(Map{}));
    }
    return true;
  }

  void start(Job job) {
    ++open_orders_;
    thread_.push({std::move(job)});
  }

  // These two run on the thread.
  Answer page(const StoreOrder& order, Reading& reading) const {
    std::optional<storage::FrozenShard>& frozen = reading.shard;
    if (!frozen || frozen->shard() != order.mark.shard ||
        frozen->position() != order.mark.position) {
      storage::FrozenShard fresh(*database_, reading.moment, order.mark.shard);
      if (const Status ready = fresh.advance_to(order.mark.position); !ready) return ready.error();
      frozen = std::move(fresh);
    }
    return to_msgpack(order.kind == StoreOrder::Kind::read ? read_rows(*frozen, order.from)
                                                           : digest_rows(*frozen, order.from));
  }

  // To find a copy that cannot be read is what a check is for, so that is reported to the caller.
  void run(const std::vector<Job>& jobs) {
    for (const Job& job : jobs) {
      Answer outcome;
      try {
        outcome = job.work();
      } catch (const std::exception& failure) {
        outcome = trouble(Code::corrupt, "cannot read its store: " + quote(failure.what()));
      }
      {
        const std::scoped_lock lock(mutex_);
        finished_.push_back(reply_to(job.request, std::move(outcome)));
      }
      wake_();
    }
  }

  storage::ShardSet* shards_;
  const storage::Database* database_;
  std::function<void()> wake_;
  std::map<std::string, Pin> pins_;
  std::list<Unconfirmed> unconfirmed_;
  std::size_t open_orders_ = 0;
  std::vector<Reply> replies_;
  std::mutex mutex_;
  std::vector<Reply> finished_;
  // Last, so that it has ended before anything that it uses is destroyed.
  storage::BatchThread<Job> thread_;
};

}  // namespace

std::unique_ptr<NodeService> make_store_service(storage::ShardSet& shards,
                                                std::function<void()> wake) {
  return std::make_unique<StoreService>(shards, std::move(wake));
}

}  // namespace tenure::actors
