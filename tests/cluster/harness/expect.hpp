// How the harness fails: by throwing std::runtime_error, which suits tests and benchmarks alike.
#pragma once

#include <functional>
#include <stdexcept>
#include <thread>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::testing {

// Far longer than anything should take, because the machine may be loaded.
inline constexpr Millis patience{90000};

template <class T>
T or_throw(Result<T> result) {
  if (result) return *std::move(result);
  throw std::runtime_error(std::string(info(result.error().code).name) + ": " +
                           result.error().message);
}

// `what` follows "gave up waiting until".
inline void wait_until(const std::string& what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting until " + what);
    }
    std::this_thread::sleep_for(Millis(20));
  }
}

}  // namespace tenure::testing
