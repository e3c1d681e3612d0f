// Ref: how rules read and write the world. It must not outlive their call.
#pragma once

#include <stdexcept>

#include "wire/patch.hpp"

namespace tenure::game {

class Transaction;

// A misuse or a passed limit. It fails the call, and undoes its writes.
class Fault : public std::runtime_error {
 public:
  Fault(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

// A place in the world, which need not exist yet. It names the place, not the value that is there:
// after `hand[0].erase()`, `hand[0]` is the next card. Indexes count from 0.
class Ref {
 public:
  Ref(Transaction& transaction, Path path) : transaction_(&transaction), path_(std::move(path)) {}
  Ref(const Ref&) = default;
  // `a = b` would read as a write. Use `a.set(b.get())`.
  Ref& operator=(const Ref&) = delete;

  Ref operator[](std::string_view key) const { return child(std::string(key)); }
  Ref operator[](std::size_t index) const { return child(index); }

  bool exists() const;
  // A null Value if nothing is there. What these return by reference lasts until the next write.
  const Value& get() const;
  // Each throws if the value is of another kind; `number` takes any number.
  bool boolean() const;
  std::int64_t integer() const;
  double number() const;
  const std::string& text() const;
  // Of an array or a map.
  std::size_t size() const;

  // The map or array that holds this place must exist, and an index must be in use.
  void set(Value value) const;
  // Later elements of an array move down. Does nothing if nothing is there.
  void erase() const;
  // On an array.
  void push(Value value) const;
  void insert(std::size_t index, Value value) const;

 private:
  Ref child(PathPart part) const;
  const Value* locate() const;
  [[noreturn]] void wrong_kind(std::string_view wanted) const;
  template <class T>
  const T& typed(std::string_view wanted) const;

  Transaction* transaction_;
  Path path_;
};

}  // namespace tenure::game
