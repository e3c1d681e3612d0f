#include "actors/kinds/failures/listing.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/world/messages/world_failures.hpp"
#include "actors/node/flows/job.hpp"
#include "game/state/tree.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t listed_failures = 100;
constexpr std::size_t listed_failure_bytes = std::size_t{1} << 20;

// Its cursor is the id of the first failure of the next page.
class FailureListing final : public Job {
 public:
  using Job::Job;

 private:
  void begin() override {
    const Value& cursor = client().input["cursor"];
    if (!cursor.is_null()) {
      const auto* text = cursor.get_if<std::string>();
      const std::optional<FailureId> from = FailureId::parse(text != nullptr ? *text : "");
      if (!from || from->number > INT64_MAX) {
        return fail({Code::bad_request, R"("cursor" must be the "next" of admin.failures)"});
      }
      from_ = *from;
    }
    const auto* only = client().input["world"].get_if<std::string>();
    if (only == nullptr) return ask_index(from_.world);
    worlds_.push_back(*only);
    ask_world(std::nullopt);
  }

  void ask_index(const std::string& from) {
    ask({failures_actor(),
         calls::failing_worlds,
         {{"from", from}},
         false,
         [this](const Value& page) {
           for (const Value& world : page["worlds"].as<Array>()) {
             worlds_.push_back(world.as<std::string>());
           }
           // A damaged world must not hide the failures of the others. Status names it.
           if (!worlds_.empty()) ask_world(Code::corrupt);
         }});
  }

  void ask_world(std::optional<Code> excused) {
    const std::string world = std::move(worlds_.front());
    worlds_.pop_front();
    if (failures_.size() >= listed_failures || bytes_ >= listed_failure_bytes) {
      next_ = FailureId{world};
      return;
    }
    const Map request{{"from", world == from_.world ? from_.number : 0},
                      {"limit", listed_failures - failures_.size()}};
    const auto then = [this, world, excused](Value page) {
      bytes_ += game::weight_of(page);
      if (Value* found = page.find("failures")) {
        std::ranges::move(found->as<Array>(), std::back_inserter(failures_));
      }
      if (const auto* next = page["next"].get_if<std::int64_t>()) {
        next_ = FailureId{world, static_cast<std::uint64_t>(*next)};
      } else if (!worlds_.empty()) {
        ask_world(excused);
      } else if (client().input["world"].is_null()) {
        ask_index(world + '\0');
      }
    };
    ask({world_actor(world), calls::list_failures, request, false, then, excused});
  }

  Value result() override {
    Map page;
    page.emplace("failures", std::move(failures_));
    if (next_) page.emplace("next", next_->text());
    return page;
  }

  FailureId from_;
  std::deque<std::string> worlds_;
  Array failures_;
  std::size_t bytes_ = 0;
  std::optional<FailureId> next_;
};

}  // namespace

void list_failures_flow(const FlowPtr& flow) {
  std::make_shared<FailureListing>(flow)->start();
}

}  // namespace tenure::actors
