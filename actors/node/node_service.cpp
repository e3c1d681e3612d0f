#include "actors/node/node_service.hpp"

namespace tenure::actors {
namespace {

class FrontDesk final : public Desk {
 public:
  FrontDesk(std::map<std::string_view, DeskService> services, std::unique_ptr<Desk> rest)
      : services_(std::move(services)), rest_(std::move(rest)) {}

  void serve(Request request) override {
    const auto service = services_.find(request.call->actor.partition);
    if (service == services_.end()) return rest_->serve(std::move(request));
    answered_.push_back(reply_to(request, service->second(*request.call)));
  }

  std::vector<Reply> flush() override {
    std::vector<Reply> replies = rest_->flush();
    std::ranges::move(answered_, std::back_inserter(replies));
    answered_.clear();
    return replies;
  }

  bool holds_outputs() const override { return rest_->holds_outputs(); }

 private:
  std::map<std::string_view, DeskService> services_;
  std::unique_ptr<Desk> rest_;
  std::vector<Reply> answered_;
};

}  // namespace

std::unique_ptr<Desk> with_services(std::map<std::string_view, DeskService> services,
                                    std::unique_ptr<Desk> rest) {
  return std::make_unique<FrontDesk>(std::move(services), std::move(rest));
}

}  // namespace tenure::actors
