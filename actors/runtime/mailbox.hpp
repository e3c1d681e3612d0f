// How Tenure's messages travel through CAF mailboxes. Only the actors' shells include it.
#pragma once

#include <any>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "actors/runtime/envelope.hpp"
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

namespace tenure::actors {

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
