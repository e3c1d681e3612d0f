#include "actors/plugins/http_poster.hpp"

#include <openssl/hmac.h>
#include <array>

#include "actors/protocol/clocks.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

std::string webhook_signature(const std::string& secret, const std::string& content) {
  constexpr std::string_view encoded = "whsec_";
  const std::string key =
      secret.starts_with(encoded) ? from_base64(secret.substr(encoded.size())).value() : secret;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data(),
       &size);
  return "v1," + to_base64({reinterpret_cast<const char*>(digest.data()), size});
}

Status outcome_of_post(const curl::Reply& reply) {
  if (reply.fault != curl::Fault::none) return Error{Code::unavailable, reply.summary};
  if (reply.status / 100 == 2) return {};
  return Error{Code::refused, "status " + std::to_string(reply.status)};
}

}  // namespace

HttpPoster::HttpPoster(config::Webhook settings)
    : settings_(std::move(settings)),
      loop_(std::make_unique<curl::Loop>(curl::Settings{.ca_file = settings_.ca_file})),
      thread_([loop = loop_.get()] { loop->run(); }) {}

HttpPoster::~HttpPoster() {
  stop();
}

void HttpPoster::post(const std::string& id, std::string body, Done done) {
  const std::string now = std::to_string(wall_now() / 1000);
  const std::string signature = webhook_signature(settings_.secret, id + "." + now + "." + body);
  curl::Request request{
      .url = settings_.url,
      .headers = {"User-Agent: tenure", "content-type: application/json", "webhook-id: " + id,
                  "webhook-timestamp: " + now, "webhook-signature: " + signature},
      .body = std::move(body),
      .deadline = settings_.timeout,
      .done = [tell = std::move(done)](const curl::Reply& reply) { tell(outcome_of_post(reply)); }};
  const std::scoped_lock lock(mutex_);
  if (!loop_) return;
  loop_->post([loop = loop_.get(), waiting = std::move(request)]() mutable {
    loop->send(std::move(waiting));
  });
}

void HttpPoster::stop() {
  std::unique_lock lock(mutex_);
  const std::unique_ptr<curl::Loop> loop = std::move(loop_);
  // A `Done` that is running may post.
  lock.unlock();
  if (!loop) return;
  loop->stop();
  thread_.join();
}

}  // namespace tenure::actors
