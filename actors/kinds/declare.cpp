#include "actors/kinds/declare.hpp"

#include <algorithm>

namespace tenure::actors {
namespace {

// Null if there is none. Put the frequent ones first.
template <class Row>
const Row* row_named(const std::vector<Row>& rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &Row::name);
  return found != rows.end() ? &*found : nullptr;
}

}  // namespace

game::Limits game_limits(const config::Config& config) {
  const config::Scripts& scripts = config.scripts;
  return {scripts.time_limit, scripts.memory_bytes, scripts.step_bytes, scripts.state_bytes,
          config.limits.nesting};
}

Result<std::unique_ptr<Kind>> NodeParts::make(const Activation& activation, OwnRows& rows) const {
  const KindSpec* spec = kinds.kind(activation.actor.kind);
  if (spec != nullptr) return spec->make({*this, *spec, activation, rows});
  return Error{Code::unknown_op, "the node that holds this shard has no such kind of actor"};
}

std::optional<Effects> NodeParts::remains_after(const Call& call) const {
  const KindSpec* spec = kinds.kind(call.actor.kind);
  const Operation* operation = spec != nullptr ? row_named(spec->operations, call.op) : nullptr;
  if (operation == nullptr || operation->remains == nullptr || !call.admin) return std::nullopt;
  return operation->remains(call.actor, *this);
}

Result<Value> DeclaredKind::handle(const Call& call, Effects& effects) {
  const Operation* operation = row_named(spec_->operations, call.op);
  if (operation == nullptr || !operation->handler) return unknown_op(call.op);
  if (operation->access == Access::admin && !call.admin) {
    return Error{Code::forbidden, call.op + " needs the admin token"};
  }
  if (operation->mode == Mode::subscription && !effects.subscriber) {
    return Error{Code::bad_request, call.op + " needs a WebSocket"};
  }
  return serve(*operation, call, effects);
}

Result<Value> DeclaredKind::serve(const Operation& operation, const Call& call, Effects& effects) {
  Result<Value> answer = operation.handler(*this, call, effects);
  // A read that is sent again runs again.
  if (operation.mode == Mode::read &&
      (effects.event || !effects.rows.empty() || !effects.letters.empty())) {
    throw std::logic_error(call.op + " has stored something, so its row must say `write`");
  }
  return answer;
}

Status DeclaredKind::receive(const Letter& letter, Effects& effects) {
  const LetterType* type = row_named(spec_->letters, letter.op);
  return type != nullptr ? take(*type, letter, effects) : unknown_op(letter.op);
}

}  // namespace tenure::actors
