#include "game/world.hpp"

#include <bit>

#include "game/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {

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

bool Ref::exists() const {
  return find(transaction_->tree().root(), path_) != nullptr;
}

const Value& Ref::get() const {
  static const Value null;
  const Value* value = find(transaction_->tree().root(), path_);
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
  Ref(*transaction_, Path(path_.begin(), path_.end() - 1)).typed<Map>("a map");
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

// SplitMix64. Stored worlds hold its state, so it never changes.
std::uint64_t World::next_random() {
  if (!generator_) generator_ = transaction_->tree().root()["clock"]["random"].as<std::int64_t>();
  std::uint64_t bits = *generator_ += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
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
  if (reason.empty() || reason.size() > max_name_bytes || one_line(reason) != reason) {
    throw Fault(Code::script_error, "a refusal's reason must be one line of 1 to " +
                                        std::to_string(max_name_bytes) + " bytes");
  }
  if (!refusal_) {
    refusal_ =
        Error{Code::refused,
              message.empty() ? "the game refused: " + std::string(reason) : one_line(message),
              std::string(reason)};
  }
  return *refusal_;
}

}  // namespace tenure::game
