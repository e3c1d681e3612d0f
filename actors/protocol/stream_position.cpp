#include "actors/protocol/stream_position.hpp"

#include "wire/fields.hpp"

namespace tenure::actors {

Result<std::optional<StreamPosition>> stream_position_of(const Value& request) {
  if (request["stream"].is_null()) return std::nullopt;
  if (request["stream"].kind() != Value::Kind::map) {
    return Error{Code::bad_request, R"("stream" must be a map of "id", "number" and "floor")"};
  }
  Fields fields(request["stream"], "stream.");
  const auto read = [&](std::string_view name, std::int64_t most) {
    if (!fields.has(name)) fields.reject(name, "is missing");
    return fields.optional_integer(name, 1, most).value_or(1);
  };
  const std::int64_t id = read("id", StreamPosition::most);
  const std::int64_t number = read("number", StreamPosition::most);
  const std::int64_t floor = read("floor", number);
  if (const Status status = fields.status(); !status) return status.error();
  return StreamPosition{static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(number),
                        static_cast<std::uint64_t>(floor)};
}

}  // namespace tenure::actors
