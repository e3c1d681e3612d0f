#include "storage/lease/etcd/etcd_loop.hpp"

#include "storage/lease/etcd/advice.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

constexpr DecodeLimits answer_limits{.bytes = 64 * config::mib, .depth = 32};

curl::Settings loop_settings(const config::Tls& tls) {
  return {tls.ca_file, tls.cert_file, tls.key_file, answer_limits.bytes, /*is_strict=*/true};
}

Value json_or_null(std::string_view text) {
  Result<Value> parsed = from_json(text, answer_limits);
  return parsed ? *std::move(parsed) : Value{};
}

HttpReply advised(HttpReply reply, std::string_view fix) {
  reply.is_misconfigured = !fix.empty();
  if (reply.is_misconfigured) reply.failure.append("; ").append(fix);
  return reply;
}

HttpReply interpreted(const curl::Reply& reply, const std::string& url, bool is_stream) {
  constexpr long http_ok = 200;
  using enum HttpReply::Outcome;
  if (reply.fault != curl::Fault::none) {
    return advised({reply.was_sent ? failed : not_sent, {}, url + ": " + reply.detail},
                   fix_for_connection(reply.fault, reply.detail));
  }
  Value body = json_or_null(reply.body);
  if (reply.status == http_ok && !body.is_null()) return {ok, std::move(body)};
  const auto* message = body["error"].get_if<std::string>();
  std::string failure = url + ": status " + std::to_string(reply.status) + ", " +
                        quote(message != nullptr ? *message : reply.body);
  // A stream ends with nothing left.
  const bool has_ended = is_stream && reply.status == http_ok;
  return advised({failed, std::move(body), std::move(failure)},
                 has_ended ? "" : fix_for_status(reply.status, reply.body));
}

}  // namespace

EtcdLoop::EtcdLoop(const std::optional<config::Tls>& tls)
    : Loop(loop_settings(tls.value_or(config::Tls{}))) {}

EtcdLoop::Id EtcdLoop::send(HttpRequest request) {
  // With this header, a member that has no leader refuses a call and ends a watch.
  curl::Request raw{request.url, {"Grpc-Metadata-Hasleader: true"}, {}, request.deadline};
  if (!request.body.is_null()) raw.body = to_json(request.body);
  raw.done = [done = std::move(request.done), url = std::move(request.url),
              is_stream = request.on_line != nullptr](const curl::Reply& reply) {
    done(interpreted(reply, url, is_stream));
  };
  if (request.on_line) {
    raw.on_line = [take = std::move(request.on_line)](std::string_view line) {
      take(json_or_null(line));
    };
  }
  return Loop::send(std::move(raw));
}

std::vector<HttpReply> EtcdLoop::call_all(std::vector<HttpRequest> requests) {
  std::vector<HttpReply> replies(requests.size(), HttpReply{.failure = "the node is stopping"});
  std::vector<Id> ids;
  std::size_t waiting = requests.size();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i].done = [&, i](const HttpReply& reply) {
      replies[i] = reply;
      --waiting;
    };
    ids.push_back(send(std::move(requests[i])));
  }
  run_until([&] { return waiting == 0; });
  for (const Id id : ids) cancel(id);
  return replies;
}

HttpReply EtcdLoop::call(HttpRequest request) {
  return call_all({std::move(request)}).front();
}

}  // namespace tenure::lease
