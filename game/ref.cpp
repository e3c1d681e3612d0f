#include "game/ref.hpp"

#include "game/state/transaction.hpp"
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

}  // namespace tenure::game
