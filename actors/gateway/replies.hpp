// The frames that a gateway writes: replies {"id", "ok", "result" or "error"}, and pushes.
#pragma once

#include "actors/gateway/transport/server.hpp"
#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

// MessagePack if `binary`, or else JSON.
std::string reply_frame(const Value& id, const Answer& answer, bool binary);
transport::HttpResponse reply_response(const Answer& answer);
transport::HttpResponse wrong_method(const transport::HttpRequest& request, const char* allowed);

std::string closed_frame(const Value& subscription, Code code, bool binary);

// The frames of one push. What its subscribers have in common is encoded once.
class PushFrames {
 public:
  explicit PushFrames(const Push& push) : push_(&push) {}
  std::string frame(const Value& subscription, std::optional<Seq> base, bool binary);

 private:
  const Push* push_;
  // The push's fields and the closing brace, once a subscriber has needed them.
  std::string json_;
};

}  // namespace tenure::actors
