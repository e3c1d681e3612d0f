// Writes HTTP responses. For the server's thread.
#pragma once

#include "actors/gateway/transport/origin_policy.hpp"
#include "actors/gateway/transport/pipe.hpp"
#include "actors/gateway/transport/server.hpp"

namespace tenure::transport {

// What a response owes to its request, whatever it says.
struct Recipient {
  // The request was a HEAD.
  bool head_only = false;
  // Of the page that may read the response, or empty.
  std::string origin;
};

// An error after which the connection closes.
struct Refusal {
  int status = 400;
  Code code = Code::bad_request;
  std::string message;
};

// As far as the start of a request tells, even of one that is unfinished or malformed.
Recipient recipient_of(std::string_view request, const OriginPolicy& origins);

// All but the response's `remaining` bytes.
void write_response(Pipe& pipe, const HttpResponse& response, const Recipient& to, bool keep_alive);
void refuse(Pipe& pipe, const Refusal& refusal, const Recipient& to);

// The body of an error reply.
std::string error_body(Code code, std::string message);

}  // namespace tenure::transport
