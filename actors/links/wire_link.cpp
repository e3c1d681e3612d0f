#include "actors/links/wire_link.hpp"

#include <utility>

#include "storage/layout.hpp"

namespace tenure::actors {
namespace {

constexpr int length_bytes = 4;
constexpr std::size_t header_bytes = length_bytes + 1;

}  // namespace

void WireLink::write(Frame::Type type, std::string_view payload) {
  storage::append_number(output_, payload.size(), length_bytes);
  output_.append(1, static_cast<char>(type)).append(payload);
}

void WireLink::send(Frame::Type type, std::string payload, Credit held) {
  if (type == Frame::Type::batch) {
    backlog_bytes_ += payload.size();
    backlog_.push_back({type, std::move(payload), std::move(held)});
    return;
  }
  write(type, payload);
  if (type == Frame::Type::heartbeat) grant(1);
}

void WireLink::grant(std::size_t worth) {
  const std::uint64_t consumed = received_ - unconsumed_.used();
  if (consumed - granted_ < worth) return;
  std::string total;
  storage::append_number(total, granted_ = consumed);
  write(Frame::Type::grant, total);
}

std::string WireLink::take_output() {
  for (; !backlog_.empty() && sent_ - sent_and_consumed_ < window; backlog_.pop_front()) {
    const std::string& payload = backlog_.front().payload;
    write(Frame::Type::batch, payload);
    sent_ += payload.size();
    backlog_bytes_ -= payload.size();
  }
  grant(window / 8);
  std::string plain = std::exchange(output_, {});
  return tls_ ? tls_->encrypt(plain) : plain;
}

Status WireLink::receive(std::string_view bytes, std::vector<Frame>& frames) {
  if (!tls_) {
    input_ += bytes;
  } else if (Status plain = tls_->decrypt(bytes, input_); !plain) {
    return plain;
  }
  std::string_view rest = input_;
  while (rest.size() >= header_bytes) {
    const std::size_t size = storage::read_number(rest.substr(0, length_bytes));
    const auto type = static_cast<Frame::Type>(rest[length_bytes]);
    if (size > (greeted_ ? max_frame : max_hello) || greeted_ == (type == Frame::Type::hello)) {
      return Error{Code::bad_request,
                   "it does not speak Tenure's peer protocol, or differs in TLS"};
    }
    if (rest.size() < header_bytes + size) break;
    greeted_ = true;
    if (Status taken = take_frame(type, rest.substr(header_bytes, size), frames); !taken) {
      return taken;
    }
    rest.remove_prefix(header_bytes + size);
  }
  input_.erase(0, input_.size() - rest.size());
  if (input_.empty() && input_.capacity() > window) input_.shrink_to_fit();
  return {};
}

Status WireLink::take_frame(Frame::Type type, std::string_view payload,
                            std::vector<Frame>& frames) {
  if (type == Frame::Type::grant) {
    sent_and_consumed_ = std::min(sent_, storage::read_number(payload));
    return {};
  }
  Frame& frame = frames.emplace_back(Frame{type, std::string(payload)});
  if (type != Frame::Type::batch) return {};
  if (received_ - granted_ >= window) return Error{Code::overloaded, "it sent past its credit"};
  received_ += payload.size();
  frame.credit = unconsumed_.take(payload.size());
  return {};
}

}  // namespace tenure::actors
