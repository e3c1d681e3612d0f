#include "game/world.hpp"

#include <algorithm>
#include <bit>

#include "game/chunk_key.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

template <class T>
T or_fault(Result<T> result) {
  if (result) return std::move(*result);
  const Error& error = result.error();
  throw Fault(error.code == Code::too_large ? Code::script_limit : Code::script_error,
              error.message);
}

void require_name(const char* what, std::string_view name) {
  if (is_name(name)) return;
  throw Fault(Code::script_error, std::string(what) + " must be one line of 1 to " +
                                      std::to_string(max_name_bytes) + " bytes");
}

[[noreturn]] void too_many(const char* who, std::size_t most, const char* what) {
  throw Fault(Code::script_limit, std::string(who) + " " + std::to_string(most) + " " + what);
}

}  // namespace

Ref Ref::child(PathPart part) const {
  Path path;
  path.reserve(path_.size() + 1);
  path.assign(path_.begin(), path_.end());
  path.push_back(std::move(part));
  return {*transaction_, std::move(path)};
}

void Ref::wrong_kind(std::string_view wanted) const {
  const std::string_view found = exists() ? describe(get().kind()) : "missing";
  throw Fault(Code::script_error, quote(to_pointer(path_)) + " is " + std::string(found) +
                                      ", where " + std::string(wanted) + " is needed");
}

template <class T>
const T& Ref::typed(std::string_view wanted) const {
  const T* value = get().get_if<T>();
  if (value == nullptr) wrong_kind(wanted);
  return *value;
}

const Value* Ref::locate() const {
  const auto* top = path_.empty() ? nullptr : std::get_if<std::string>(path_.data());
  if (top != nullptr && *top == std::string_view("players")) {
    const auto* user = path_.size() > 1 ? std::get_if<std::string>(&path_[1]) : nullptr;
    if (user != nullptr) transaction_->reach_player(*user);
    if (path_.size() == 1) transaction_->reach_player(std::nullopt);
  }
  return find(transaction_->tree().root(), path_);
}

bool Ref::exists() const {
  return locate() != nullptr;
}

const Value& Ref::get() const {
  static const Value null;
  const Value* value = locate();
  return value != nullptr ? *value : null;
}

bool Ref::boolean() const {
  return typed<bool>("a boolean");
}

std::int64_t Ref::integer() const {
  return typed<std::int64_t>("an integer");
}

double Ref::number() const {
  const std::optional<double> number = get().number();
  if (!number) wrong_kind("a number");
  return *number;
}

const std::string& Ref::text() const {
  return typed<std::string>("a string");
}

std::size_t Ref::size() const {
  const auto* map = get().get_if<Map>();
  return map != nullptr ? map->size() : typed<Array>("an array or a map").size();
}

void Ref::set(Value value) const {
  if (exists()) return transaction_->write({PatchOp::Kind::replace, path_, std::move(value)});
  if (std::holds_alternative<std::size_t>(path_.back())) wrong_kind("an element");
  // Asking after the map of all players would load it.
  if (path_.size() != 2 || path_.front() != PathPart("players")) {
    Ref(*transaction_, Path(path_.begin(), path_.end() - 1)).typed<Map>("a map");
  }
  transaction_->write({PatchOp::Kind::add, path_, std::move(value)});
}

void Ref::erase() const {
  if (exists()) transaction_->write({PatchOp::Kind::remove, path_, {}});
}

void Ref::push(Value value) const {
  insert(typed<Array>("an array").size(), std::move(value));
}

void Ref::insert(std::size_t index, Value value) const {
  if (index > typed<Array>("an array").size()) child(index - 1).wrong_kind("an element");
  transaction_->write({PatchOp::Kind::add, child(index).path_, std::move(value)});
}

World::World(Transaction& transaction, Timestamp now) : transaction_(&transaction), now_(now) {}

const std::string& World::id() const {
  return transaction_->tree().root()["meta"]["id"].as<std::string>();
}

const Array& World::members() const {
  return transaction_->tree().root()["members"].as<Array>();
}

bool World::is_member(std::string_view user) const {
  return transaction_->tree().is_member(user);
}

Ref World::state() {
  return {*transaction_, {"state"}};
}

Ref World::players() {
  return {*transaction_, {"players"}};
}

Ref World::chunk(std::string_view key) {
  transaction_->reach_chunk(key);
  return {*transaction_, {"chunks", std::string(key)}};
}

std::string World::chunk_key(double x, double z) const {
  return or_fault(cell_at(x, z, transaction_->chunk_size())).key();
}

std::vector<std::string> World::chunk_keys_in_radius(double x, double z, double radius) const {
  return or_fault(game::chunk_keys_in_radius(x, z, radius, transaction_->chunk_size()));
}

void World::count_emitted(std::size_t bytes) {
  const std::size_t limit = transaction_->limits().step_bytes;
  if (emitted_.bytes + bytes > limit) {
    too_many("one call may emit", limit, "bytes of events, awards and messages (step_bytes)");
  }
  emitted_.bytes += bytes;
}

void World::emit(std::string_view name, Value data, std::optional<std::vector<UserId>> to) {
  require_name("an event's name", name);
  Path path{"event"};
  check_storable(data, path, transaction_->limits().nesting, transaction_->limits());
  if (emitted_.events.size() >= max_events) too_many("one call may emit", max_events, "events");
  std::size_t bytes = text_weight(name) + weight_of(data);
  if (to) {
    // Someone who joins later must not be sent it on resuming.
    std::erase_if(*to, [this](const UserId& user) { return !is_member(user); });
    if (to->empty()) return;
    std::ranges::sort(*to);
    to->erase(std::ranges::unique(*to).begin(), to->end());
    for (const UserId& user : *to) bytes += text_weight(user);
  }
  count_emitted(bytes);
  emitted_.events.push_back({std::string(name), std::move(data), std::move(to)});
}

void World::award(std::string_view user, std::string_view stat, std::int64_t amount,
                  AwardOptions options) {
  const auto reject = [&](const char* cause) {
    throw Fault(Code::script_error, "cannot award " + quote(stat) + ": " + cause);
  };
  auto& [scope, world] = options;
  if (scope.empty()) scope = world.empty() ? "global" : "world";
  if (user.empty() || one_line(user) != user) reject("the user is not an id");
  require_name("a stat", stat);
  if (scope != "global" && scope != "world" && scope != "profile") {
    reject(R"(the scope must be "global", "world" or "profile")");
  }
  if (!world.empty() && (scope != "world" || one_line(world) != world)) {
    reject(R"("world" must be a world's id, and goes with the scope "world")");
  }
  if (!shown("round").is_null()) {
    if (!shown("result").is_null()) reject("the round's books are closed; ask is_finished first");
    const std::size_t limit = transaction_->limits().state_bytes;
    if (transaction_->tree().part_bytes("public") > limit) {
      too_many("a round may have", limit, "bytes of balances (state_bytes)");
    }
  }
  if (scope == "world" && world.empty()) world = id();
  if (emitted_.awards.size() >= max_awards) too_many("one call may give", max_awards, "awards");
  count_emitted(user.size() + stat.size() + world.size() + sizeof amount);
  emitted_.awards.push_back(
      {std::string(user), std::string(stat), amount, std::move(scope), std::move(world)});
}

void World::wake_at(Timestamp time, std::string_view name) {
  require_name("a wake's name", name);
  if (transaction_->tree().root()["wakes"].as<Array>().size() + wakes_.size() >= max_wakes) {
    too_many("a world may have", max_wakes, "wakes waiting");
  }
  wakes_.emplace_back(time, name);
}

std::uint64_t World::next_random() {
  if (!generator_) {
    const Value& clock = transaction_->tree().root()["clock"];
    const auto* key = clock["key"].get_if<Binary>();
    if (key == nullptr) new_key_ = Generator::make_key(std::nullopt);
    generator_.emplace(key != nullptr ? key->bytes : new_key_, transaction_->policy().draws,
                       clock["random"].as<std::int64_t>());
  }
  return generator_->next();
}

double World::random() {
  return static_cast<double>(next_random() >> 11U) * 0x1p-53;
}

std::int64_t World::random(std::int64_t least, std::int64_t most) {
  if (least > most) throw Fault(Code::script_error, "random was given an empty range");
  const std::uint64_t span = static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least);
  const std::uint64_t mask = ~std::uint64_t{0} >> std::countl_zero(span | 1U);
  // Drawing again, which takes two tries on average at worst, keeps every result equally likely.
  std::uint64_t offset = next_random() & mask;
  while (offset > span) offset = next_random() & mask;
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(least) + offset);
}

Error World::refuse(std::string_view reason, std::string_view message) {
  require_name("a refusal's reason", reason);
  if (!refusal_) {
    refusal_ =
        Error{Code::refused,
              message.empty() ? "the game refused: " + std::string(reason) : one_line(message),
              std::string(reason)};
  }
  return *refusal_;
}

}  // namespace tenure::game
