// How Tenure's messages travel through CAF mailboxes. Only the actors' shells include it.
#pragma once

#include <any>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "actors/protocol/turn.hpp"
#include "storage/database.hpp"

namespace tenure::actors {

// A message that never leaves its process, so CAF need not know its fields.
struct Parcel {
  std::any content;

  template <class Message>
  static Parcel of(Message message) {
    return {std::move(message)};
  }
  template <class Message>
  Message open() {
    return std::any_cast<Message>(std::move(content));
  }
};

// Tells an actor to carry on with work that it put behind the messages in its mailbox.
using Resume = caf::atom_constant<caf::atom("resume")>;

}  // namespace tenure::actors

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tenure::actors::Parcel)
// The most frequent message goes without the wrapping.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tenure::actors::Order)

namespace tenure::actors {

// Runs actors as tasks of some threads of Tenure's, the way a worker of CAF's scheduler would.
class Executor final : public caf::execution_unit {
 public:
  Executor(caf::actor_system& system, std::size_t messages_per_resume,
           Post<std::function<void()>> post)
      : execution_unit(&system),
        messages_per_resume_(messages_per_resume),
        post_(std::move(post)) {}

  void exec_later(caf::resumable* job) override;

 private:
  std::size_t messages_per_resume_;
  Post<std::function<void()>> post_;
};

// An actor that runs at its executor, whoever wakes it; with none, on CAF's scheduler. It sends to
// others only anonymously: a plain `send` would wake an actor that has no executor at this one's.
class PinnedActor : public caf::event_based_actor {
 public:
  PinnedActor(caf::actor_config& config, Executor* executor)
      : event_based_actor(config), at_(executor) {}

  using event_based_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* /*sender_unit*/) override {
    event_based_actor::enqueue(std::move(message), at_);
  }

 private:
  Executor* at_;
};

template <class Message>
Post<Message> mailbox_of(caf::actor actor) {
  return [target = std::move(actor)](Message message) {
    caf::anon_send(target, Parcel::of(std::move(message)));
  };
}

// By default CAF answers an unexpected message by killing its sender, and an exception by ending
// the actor in silence. Either would leave a node that is up and does nothing.
void guard(caf::scheduled_actor& actor, std::function<void(Error)> fatal);

}  // namespace tenure::actors
