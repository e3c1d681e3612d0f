#include "actors/durable/once/keys.hpp"

#include "wire/record.hpp"

namespace tenure::actors {
namespace {

std::uint64_t content_of(const Call& call) {
  return hash_of(call.op + to_msgpack(call.input));
}

}  // namespace

Status Keys::load(const Rows& rows) {
  return rows.scan(Table::keys, [&](std::string_view /*name*/, std::string_view value) -> Status {
    Result<Entry> entry = unpack<Entry>(value);
    if (!entry) return entry.error();
    if (entries_.empty()) first_row_ = entry->row;
    add(*std::move(entry));
    return {};
  });
}

void Keys::add(Entry entry) {
  const Entry& added = entries_.emplace_back(std::move(entry));
  by_user_[added.user][added.key] = &added;
  bytes_.take(added.holder(), added.weight());
  next_row_ = added.row + 1;
}

void Keys::expire(Timestamp now) {
  const Timestamp lifetime = config_->timing.key_lifetime.count();
  for (; !entries_.empty() && now - entries_.front().at > lifetime; entries_.pop_front()) {
    const Entry& oldest = entries_.front();
    bytes_.give_back(oldest.holder(), oldest.weight());
    // An expired key that was used again has two rows until the first is swept.
    auto& keys = by_user_.at(oldest.user);
    if (keys.at(oldest.key) == &oldest) keys.erase(oldest.key);
    if (keys.empty()) by_user_.erase(oldest.user);
  }
}

std::optional<Answer> Keys::check(const Call& call, Timestamp now) {
  expire(now);
  if (const auto user = by_user_.find(call.user); user != by_user_.end()) {
    if (const auto used = user->second.find(call.key); used != user->second.end()) {
      if (used->second->content == content_of(call)) return used->second->result;
      return Error{Code::key_reused,
                   "the key " + quote(call.key) + " was used for a different request"};
    }
    if (user->second.size() >= config_->limits.keys_per_user) {
      return Error{Code::too_fast, "you have " + std::to_string(user->second.size()) +
                                       " live keys here (limits.keys_per_user); wait for one to "
                                       "expire, or send the request without a key"};
    }
  }
  if (bytes_.has_room(holder_of(call), config_->limits.key_bytes)) return std::nullopt;
  return Error{Code::overloaded, "there is no room for another key here (limits.key_bytes)"};
}

void Keys::remember(const Call& call, const std::string& result, Timestamp now, RowWrites& rows) {
  add({next_row_, call.user, call.key, content_of(call), now, result, call.admin});
  rows.set(Table::keys, numbered(entries_.back().row), pack(entries_.back()));
}

void Keys::sweep(Timestamp now, std::uint64_t worth, RowWrites& rows) {
  expire(now);
  const std::uint64_t first_live = entries_.empty() ? next_row_ : entries_.front().row;
  if (first_live - first_row_ < worth) return;
  rows.erase_range(Table::keys, std::exchange(first_row_, first_live), first_live);
}

void Keys::forget(const UserId& user, RowWrites& rows) {
  const std::uint64_t first_live = entries_.empty() ? next_row_ : entries_.front().row;
  if (first_row_ < first_live) {
    rows.erase_range(Table::keys, std::exchange(first_row_, first_live), first_live);
  }
  by_user_.erase(user);
  entries_.remove_if([&](const Entry& entry) {
    if (entry.user != user) return false;
    bytes_.give_back(entry.holder(), entry.weight());
    rows.set(Table::keys, numbered(entry.row), std::nullopt);
    return true;
  });
}

}  // namespace tenure::actors
