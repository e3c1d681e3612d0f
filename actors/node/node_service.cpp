#include "actors/node/node_service.hpp"

namespace tenure::actors {
namespace {

class QuickServices final : public NodeService {
 public:
  QuickServices(std::map<std::string_view, QuickService> services,
                std::unique_ptr<NodeService> rest)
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
  std::map<std::string_view, QuickService> services_;
  std::unique_ptr<NodeService> rest_;
  std::vector<Reply> answered_;
};

}  // namespace

std::unique_ptr<NodeService> with_services(std::map<std::string_view, QuickService> services,
                                           std::unique_ptr<NodeService> rest) {
  return std::make_unique<QuickServices>(std::move(services), std::move(rest));
}

}  // namespace tenure::actors
