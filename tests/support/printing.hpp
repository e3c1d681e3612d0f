// Makes Catch2 show Tenure's types in a failed assertion, and shortens common checks.
#pragma once

#include <ostream>

#include "tests/support/catch.hpp"
#include "wire/ids.hpp"
#include "wire/json.hpp"

namespace tenure {

inline std::ostream& operator<<(std::ostream& out, Code code) {
  return out << info(code).name;
}

inline std::ostream& operator<<(std::ostream& out, const Error& error) {
  return out << error.code << ": " << error.message;
}

template <class Tag, class T>
std::ostream& operator<<(std::ostream& out, const Strong<Tag, T>& id) {
  return out << id.value;
}

// The value of a result; fails the test with the error if there is none.
template <class T>
T must(Result<T> result) {
  if (!result) FAIL(result.error());
  return *std::move(result);
}

// The error of a result; fails the test if there is none.
template <class T>
Error error_of(const Result<T>& result) {
  if (result) FAIL("expected an error, but the call succeeded");
  return result.error();
}

inline Value json(std::string_view text) {
  return must(from_json(text, trusted_limits));
}

}  // namespace tenure

template <>
struct Catch::StringMaker<tenure::Value> {
  static std::string convert(const tenure::Value& value) { return tenure::to_json(value); }
};
