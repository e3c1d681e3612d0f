// RowStore: named rows, of which there may be too many to hold in memory. Reads see the writes that
// have not been taken yet. For one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <utility>

#include "wire/record.hpp"

namespace tenure::game {

// The rows as of the last `RowStore::take_writes`. Its calls throw if they meet damage.
class RowSource {
 public:
  using Visitor = std::function<bool(std::string_view name, std::string_view bytes)>;

  virtual ~RowSource() = default;
  virtual std::optional<std::string> get(std::string_view name) = 0;
  // From `first` on, in order, while `visit` returns true.
  virtual void scan(std::string_view first, const Visitor& visit) = 0;
  // Throws, for a row that makes no sense.
  [[noreturn]] virtual void reject(std::string_view name) = 0;
};

class RowStore {
 public:
  // With no bytes, the row is erased.
  using Writes = std::map<std::string, std::optional<std::string>, std::less<>>;

  // `source` must outlive it.
  explicit RowStore(RowSource& source) : source_(&source) {}

  std::optional<std::string> get(std::string_view name) const;
  // Visits the rows that start with `prefix`, from `prefix + first` on, by the rest of their names.
  // `visit` may read, but not write.
  void scan(std::string_view prefix, std::string_view first, const RowSource::Visitor& visit) const;
  void set(std::string name, std::optional<std::string> bytes) {
    writes_.insert_or_assign(std::move(name), std::move(bytes));
  }
  Writes take_writes() { return std::exchange(writes_, {}); }

  template <class T>
  T decode(std::string_view name, std::string_view bytes) const {
    Result<T> value = unpack<T>(bytes);
    if (!value) source_->reject(name);
    return *std::move(value);
  }
  template <class T>
  std::optional<T> read(std::string_view name) const {
    const std::optional<std::string> bytes = get(name);
    return bytes ? std::optional(decode<T>(name, *bytes)) : std::nullopt;
  }

 private:
  RowSource* source_;
  Writes writes_;
};

// A part of a name that sorts as the number does, and the number at the start of such a name.
inline constexpr std::size_t sortable_bytes = 8;
std::string sortable(std::int64_t number);
std::int64_t from_sortable(std::string_view name);

}  // namespace tenure::game
