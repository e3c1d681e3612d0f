#include "wire/builder.hpp"

#include <cmath>

#include "wire/text.hpp"

namespace tenure {

Status check_size(std::string_view bytes, const DecodeLimits& limits) {
  if (bytes.size() <= limits.bytes) return {};
  return Error{Code::too_large, "the message is " + std::to_string(bytes.size()) +
                                    " bytes; the limit is " + std::to_string(limits.bytes)};
}

Value* ValueBuilder::place(Value value) {
  if (open_.empty()) return &(root_ = std::move(value));
  if (auto* array = open_.back()->get_if<Array>()) return &array->emplace_back(std::move(value));
  if (!key_) {
    fail(Code::bad_request,
         "a map key must be a string, not " + std::string(describe(value.kind())));
    return nullptr;
  }
  const auto [at, is_new] = open_.back()->as<Map>().try_emplace(std::move(*key_), std::move(value));
  key_.reset();
  if (is_new) return &at->second;
  fail(Code::bad_request, "the key " + quote(at->first) + " appears twice in one map");
  return nullptr;
}

bool ValueBuilder::add(Value value) {
  const auto* real = value.get_if<double>();
  if (real != nullptr && !std::isfinite(*real)) {
    return fail(Code::bad_request, "a number must be finite");
  }
  return place(std::move(value)) != nullptr;
}

bool ValueBuilder::open(Value container) {
  if (open_.size() >= depth_limit_) {
    return fail(Code::too_large, "nesting is deeper than " + std::to_string(depth_limit_));
  }
  Value* placed = place(std::move(container));
  if (placed != nullptr) open_.push_back(placed);
  return placed != nullptr;
}

bool ValueBuilder::key(std::string name) {
  key_ = std::move(name);
  return true;
}

bool ValueBuilder::close() {
  open_.pop_back();
  return true;
}

bool ValueBuilder::fail(Code code, std::string message) {
  if (!error_) error_ = Error{code, std::move(message)};
  return false;
}

Result<Value> ValueBuilder::finish() {
  if (error_) return *error_;
  return std::move(root_);
}

}  // namespace tenure
