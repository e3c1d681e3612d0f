// The protocol's reply: {"id", "ok", and "result" or "error"}.
#pragma once

#include "actors/gateway/transport/server.hpp"
#include "actors/runtime/envelope.hpp"

namespace tenure::actors {

// MessagePack if `binary`, or else JSON.
std::string reply_frame(const Value& id, const Answer& answer, bool binary);
transport::HttpResponse reply_response(const Answer& answer);

Answer to_answer(const Result<Value>& result);

}  // namespace tenure::actors
