// One row of the table of operations: who may send it, where it goes, and what serves it.
#pragma once

#include "actors/protocol/envelope.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {

class Kind;
struct Effects;
struct Flow;
struct KindSpec;
struct Letter;
struct NodeParts;

enum class Mode {
  // It stores nothing, and runs again if it is sent again.
  read,
  // It runs once, and may have a key.
  write,
  // A write that changes a roster, perhaps in several calls. The connection's later requests with
  // the same partition key wait for it.
  admission,
  // It needs a socket, and its Effects have a `subscriber`.
  subscription,
};

// Who may send it. Whether they may see or change that actor is for the handler to check.
enum class Access {
  // A user, or an admin who names one.
  user,
  // The call's `user` is empty for an admin who names none.
  user_or_admin,
  // For just the operations whose names start with "admin.".
  admin,
  // With no sign-in, and then with an empty `user`.
  anyone,
  // No client can send it: only flows and the nodes themselves do.
  engine,
};

// What a world that cannot run its game's code does with a call or a letter.
enum class WhilePaused {
  refused,
  // It needs no rules. It still waits for code that is about to arrive.
  works,
  // It works once a migration has failed: that pause may be long, and must not keep a user from
  // playing elsewhere.
  frees_seat,
  // The handler deals with it.
  unchecked,
};

// All but `usual` take the short way of actors/gateway/request_head.hpp, to the actor of their kind
// whose partition is the field `world`.
enum class Pace {
  usual,
  frequent,
  // Sent with no `id`, it may wait for the actor's next timer, and only an error is answered.
  unanswered,
  // Sent with `quiet` and no `id`, it may wait for the gateway's next tick, and a null result is
  // not answered.
  quiet,
};

// A client's request, as far as it is read to find its actor.
struct Addressing {
  const Call& call;
  Fields& fields;
  std::size_t id_bytes;
  // Goes into the call's input.
  Map added;

  std::string id(std::string_view name) { return fields.id(name, id_bytes); }
};
using Address = ActorId (*)(Addressing& request);

// Runs at the gateway in place of the one call to one actor. See actors/node/flows/flow.hpp.
using FlowStart = void (*)(const std::shared_ptr<Flow>& flow);

struct OperationOptions {
  // In place of its kind's.
  Address address = nullptr;
  FlowStart flow = nullptr;
  Pace pace = Pace::usual;
  WhilePaused paused = WhilePaused::refused;
  // It is served also by a world that does not exist.
  bool if_absent = false;
  // It is told "not yet" while the world is being deleted.
  bool awaits_deletion = false;
  // For one that deletes its actor: what is left of an actor that is too damaged to load.
  Effects (*remains)(const ActorId& actor, const NodeParts& node) = nullptr;
};

struct Operation : OperationOptions {
  using Handler = std::function<Result<Value>(Kind&, const Call&, Effects&)>;

  Operation(std::string_view own_name, Mode own_mode, Access own_access, Handler own_handler,
            const OperationOptions& options)
      : OperationOptions(options),
        name(own_name),
        mode(own_mode),
        access(own_access),
        handler(std::move(own_handler)) {}

  // One that a flow serves alone.
  Operation(std::string_view own_name, Mode own_mode, Access own_access, FlowStart own_flow)
      : Operation(own_name, own_mode, own_access, Handler(), {.flow = own_flow}) {}

  // A flow answers it from the client's fields as they came, also while the node is stopping.
  bool is_about_nodes() const { return kind == nullptr && flow != nullptr; }
  bool writes() const { return mode == Mode::write || mode == Mode::admission; }

  std::string_view name;
  Mode mode;
  Access access;
  Handler handler;
  // Set in a KindTable's rows. Null for an operation that is no one kind's.
  const KindSpec* kind = nullptr;
};

// The same for a letter from another actor.
struct LetterType {
  std::string_view name;
  std::function<Status(Kind&, const Letter&, Effects&)> handler;
  WhilePaused paused = WhilePaused::refused;
};

}  // namespace tenure::actors
