#include "game/state/transaction.hpp"

#include <cmath>

#include "game/chunk_key.hpp"
#include "game/world.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

[[noreturn]] void cannot_store(const Path& path, const std::string& cause) {
  throw Fault(Code::script_error, "cannot store " + quote(to_pointer(path)) + ": " + cause);
}

void require_chunks(const Policy& policy) {
  if (policy.chunk_size > 0) return;
  throw Fault(Code::script_error, "this hook cannot use chunks; keep what it needs in the state");
}

std::size_t op_weight(const PatchOp& op) {
  std::size_t weight = 3 + weight_of(op.value);
  for (const PathPart& part : op.path) {
    const auto* key = std::get_if<std::string>(&part);
    weight += key != nullptr ? text_weight(*key) : weight_of(std::get<std::size_t>(part));
  }
  return weight;
}

// 0.0 equals -0.0, but a game can tell them apart.
bool same_value(const Value& left, const Value& right) {
  const auto* real = left.get_if<double>();
  return left == right &&
         (real == nullptr || std::signbit(*real) == std::signbit(right.as<double>()));
}

}  // namespace

void check_storable(const Value& value, Path& path, std::size_t depth, const Limits& limits) {
  if (const auto* real = value.get_if<double>()) {
    if (!std::isfinite(*real)) cannot_store(path, "a number must be finite");
  } else if (const auto* text = value.get_if<std::string>()) {
    if (!is_utf8(*text)) cannot_store(path, "the text is not UTF-8; use Binary for raw bytes");
  }
  const auto* array = value.get_if<Array>();
  const auto* map = value.get_if<Map>();
  if (array == nullptr && map == nullptr) return;
  if (depth == 0) cannot_store(path, "nesting is deeper than " + std::to_string(limits.nesting));
  path.emplace_back();
  if (array != nullptr) {
    for (std::size_t index = 0; index < array->size(); ++index) {
      path.back() = index;
      check_storable((*array)[index], path, depth - 1, limits);
    }
  } else {
    for (const auto& [key, item] : *map) {
      path.back() = key;
      if (!is_utf8(key)) cannot_store(path, "the key is not UTF-8");
      check_storable(item, path, depth - 1, limits);
    }
  }
  path.pop_back();
}

Transaction::~Transaction() {
  roll_back(0);
  tree_->trim_chunks(limits_->chunk_cache_bytes);
  tree_->return_players();
}

void Transaction::begin_call() {
  for (auto& [part, before] : touched_) before = tree_->part_bytes(part);
  spent_bytes_ += std::exchange(written_bytes_, 0);
  reached_.clear();
  reached_bytes_ = 0;
  load_error_.reset();
}

double Transaction::chunk_size() const {
  require_chunks(policy_);
  return policy_.chunk_size;
}

void Transaction::reach_chunk(std::string_view key) {
  if (reached_.contains(key)) return;
  require_chunks(policy_);
  if (const Status status = check_chunk_key(key); !status) {
    throw Fault(Code::script_error, status.error().message);
  }
  if (reached_.size() >= max_chunks_per_call || reached_bytes_ > limits_->memory_bytes) {
    throw Fault(Code::script_limit,
                "one call may touch " + std::to_string(max_chunks_per_call) + " chunks of " +
                    std::to_string(limits_->memory_bytes) +
                    " bytes in all (memory_bytes), and this one passed that at " + quote(key));
  }
  std::size_t bytes = 0;
  load_for_rules([&]() -> Status {
    const Result<std::size_t> loaded = tree_->load_chunk(key);
    if (!loaded) return loaded.error();
    bytes = *loaded;
    return {};
  });
  reached_.emplace(key);
  reached_bytes_ += bytes;
  all_reached_bytes_ += bytes;
}

void Transaction::reach_player(std::optional<std::string_view> user) {
  if (user && tree_->is_member(*user)) return;
  load_for_rules([&] {
    return user ? tree_->load_player(*user) : tree_->load_all_players(limits_->memory_bytes);
  });
}

void Transaction::load_for_rules(const std::function<Status()>& load) {
  Status loaded = Error{Code::internal, "a part of the world cannot be read"};
  try {
    loaded = load();
  } catch (...) {
    load_exception_ = std::current_exception();
  }
  if (loaded) return;
  load_error_ = loaded.error();
  throw Fault(loaded.error().code, loaded.error().message);
}

Status Transaction::check_loads() const {
  if (load_exception_) std::rethrow_exception(load_exception_);
  if (load_error_) return *load_error_;
  return {};
}

void Transaction::check_player(const PatchOp& op) const {
  const auto& user = std::get<std::string>(op.path[1]);
  if (tree_->is_member(user)) {
    if (op.kind != PatchOp::Kind::remove || !is_part_root(op.path)) return;
    cannot_store(op.path, "it cannot be removed while in use; set it to an empty map");
  }
  if (tree_->root()["players"].find(user) == nullptr) {
    cannot_store(op.path, "that user has not joined this world");
  }
  if (!policy_.guards_players) return;
  if (user != policy_.leaver) cannot_store(op.path, "that user is not a member of this world");
  if (op.kind == PatchOp::Kind::remove && is_part_root(op.path)) {
    cannot_store(op.path, "it is a profile, which rules cannot remove; set it to an empty map");
  }
}

void Transaction::check_place(const std::string& part, const PatchOp& op) const {
  if (part.empty()) cannot_store(op.path, "write to one player, by user id");
  const auto* key = std::get_if<std::string>(&op.path.back());
  if (key != nullptr && !is_utf8(*key)) cannot_store(op.path, "the key is not UTF-8");
  if (std::get<std::string>(op.path.front()) == std::string_view("players")) check_player(op);
  if (!is_part_root(op.path)) return;

  if (op.kind == PatchOp::Kind::remove) {
    if (op.path.size() == 1) cannot_store(op.path, "it cannot be removed; set it to an empty map");
  } else if (op.value.kind() != Value::Kind::map) {
    cannot_store(op.path, "it must be a map, not " + std::string(describe(op.value.kind())));
  }
}

void Transaction::write(PatchOp op) {
  const std::string part = part_of(op.path);
  if (const auto user = player_of(part)) reach_player(user);
  check_place(part, op);
  const std::size_t above = op.path.size() - part_depth(op.path);
  check_storable(op.value, op.path, limits_->nesting - std::min(above, limits_->nesting), *limits_);
  const bool replaces = op.kind == PatchOp::Kind::replace;
  if (replaces) {
    const Value* current = find(tree_->root(), op.path);
    if (current != nullptr && same_value(*current, op.value)) return;
  }
  // Writing one place again and again, as a counter in a loop does, is stored once.
  const bool repeats = replaces && written_bytes_ > 0 && patch_.back().path == op.path &&
                       patch_.back().kind != PatchOp::Kind::remove;
  const std::size_t total =
      written_bytes_ + op_weight(op) - (repeats ? op_weight(patch_.back()) : 0);
  if (total > limits_->step_bytes) {
    throw Fault(Code::script_limit, "one step may write " + std::to_string(limits_->step_bytes) +
                                        " bytes (step_bytes), and this one passed that at " +
                                        quote(to_pointer(op.path)));
  }
  if (repeats) {
    patch_.back().value = op.value;
    invariant(tree_->exchange(part, op.path, op.kind, op.value).ok(),
              "a place just written can be replaced");
  } else if (const Status status = record(part, std::move(op)); !status) {
    throw Fault(Code::script_error, status.error().message);
  }
  written_bytes_ = total;
}

Status Transaction::record(PatchOp op) {
  const std::string part = part_of(op.path);
  return record(part, std::move(op));
}

Status Transaction::record(const std::string& part, PatchOp op) {
  if (part.empty()) return Error{Code::corrupt, quote(to_pointer(op.path)) + " is not in a world"};
  if (const auto key = chunk_key_of(part)) {
    if (const auto loaded = tree_->load_chunk(*key); !loaded) return loaded.error();
  } else if (const auto user = player_of(part)) {
    if (Status loaded = tree_->load_player(*user); !loaded) return loaded;
  }
  if (patch_.empty()) {
    constexpr std::size_t usual_writes = 4;
    patch_.reserve(usual_writes);
    undo_.reserve(usual_writes);
  }
  if (!touched_.contains(part)) touched_.emplace(part, tree_->part_bytes(part));
  Undo undo{op.kind, op.value};
  if (Status done = tree_->exchange(part, op.path, undo.kind, undo.value); !done) return done;
  undo_.push_back(std::move(undo));
  patch_.push_back(std::move(op));
  return {};
}

void Transaction::force(PatchOp::Kind kind, Path path, Value value) {
  invariant(record({kind, std::move(path), std::move(value)}).ok(),
            "the engine's write fits the world");
}

Status Transaction::check_sizes() const {
  for (const auto& [part, before] : touched_) {
    const bool is_chunk = chunk_key_of(part).has_value();
    const std::size_t limit = is_chunk ? limits_->chunk_bytes : limits_->state_bytes;
    const std::size_t now = tree_->part_bytes(part);
    if (now <= before || now <= limit) continue;
    return Error{Code::script_limit, quote(to_pointer(path_of(part))) + " would be " +
                                         std::to_string(now) + " bytes; the limit is " +
                                         std::to_string(limit) +
                                         (is_chunk ? " for a chunk" : " (state_bytes)")};
  }
  return {};
}

void Transaction::roll_back(std::size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back(), patch_.pop_back()) {
    const Path& path = patch_.back().path;
    invariant(tree_->exchange(part_of(path), path, undo_.back().kind, undo_.back().value).ok(),
              "an undo fits");
  }
  written_bytes_ = 0;
}

Patch Transaction::commit() {
  undo_.clear();
  written_bytes_ = 0;
  return std::exchange(patch_, {});
}

}  // namespace tenure::game
