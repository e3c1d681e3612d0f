#include "game/host.hpp"

#include <algorithm>

#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Other codes tell a client or a gateway something about the server, such as "send it again".
bool game_may_give(Code code) {
  return code == Code::refused || code == Code::bad_request || code == Code::too_large ||
         code == Code::script_error || code == Code::script_limit;
}

}  // namespace

Result<Value> Host::finish(World& world, Result<Value> result) {
  if (world.refusal_) return *world.refusal_;
  if (!result) {
    const Error& error = result.error();
    return Error{game_may_give(error.code) ? error.code : Code::script_error,
                 one_line(error.message), one_line(error.reason)};
  }
  Transaction& transaction = *world.transaction_;
  const Limits& limits = transaction.limits();
  Path path{"value"};
  check_storable(*result, path, limits.nesting, limits);
  if (weight_of(*result) > limits.step_bytes) {
    throw Fault(Code::script_limit, "the returned value is over " +
                                        std::to_string(limits.step_bytes) + " bytes (step_bytes)");
  }
  if (const Status sizes = transaction.check_sizes(); !sizes) return sizes.error();
  if (world.generator_) {
    const Status stored = transaction.record({PatchOp::Kind::replace,
                                              {"clock", "random"},
                                              static_cast<std::int64_t>(*world.generator_)});
    invariant(stored.ok(), "a world has a generator");
  }
  return result;
}

Result<Value> Host::call(Transaction& transaction, Timestamp now, std::string_view name,
                         const Rules& rules) {
  const std::size_t mark = transaction.mark();
  Result<Value> result;
  try {
    World world(transaction, now);
    result = finish(world, rules(world));
  } catch (const Fault& fault) {
    result = Error{fault.code(), quote(name) + " failed: " + one_line(fault.what())};
  } catch (const std::exception& error) {
    result = Error{Code::script_error, quote(name) + " threw: " + one_line(error.what())};
  } catch (...) {
    result = Error{Code::script_error, quote(name) + " threw something other than an exception"};
  }
  if (!result) transaction.roll_back(mark);
  return result;
}

std::string one_line(std::string_view text) {
  constexpr std::size_t longest = 1024;
  constexpr std::string_view dots = "...";
  std::string line(text.substr(0, longest));
  if (text.size() > longest) {
    std::size_t cut = longest - dots.size();
    while (cut > 0 && (static_cast<unsigned char>(line[cut]) & 0xC0U) == 0x80U) --cut;
    line.replace(cut, std::string::npos, dots);
  }
  std::ranges::replace_if(line, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  if (!is_utf8(line)) std::ranges::replace_if(line, [](unsigned char c) { return c > 0x7f; }, '?');
  return line;
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  std::string list = names.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + quote(names[i]);
  }
  if (names.size() > most) list += " and " + std::to_string(names.size() - most) + " more";
  return list;
}

}  // namespace tenure::game
