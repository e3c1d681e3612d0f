// All that the rest of a node knows of the kinds of actor and their operations. Immutable, so safe
// from any thread. actors/kinds/declare.hpp makes the entries.
#pragma once

#include <span>
#include <unordered_map>

#include "actors/protocol/operation.hpp"

namespace tenure::actors {

struct KindContext;
class Rows;
class UserTraces;
enum class Trace;

// For a kind whose actors have a world's id as their partition, and are exported, restored and
// deleted with that world. It must serve `calls::export_page`.
struct WithWorld {
  // The field of admin.export that has their items.
  std::string_view field;
  // The key in that field under which one actor's items go. Null if a world has only one.
  std::string (*key_of)(const ActorId& actor) = nullptr;
  // Null if all of the kind's actors do.
  bool (*belongs)(const ActorId& actor) = nullptr;
};

// For a kind that overrides `Kind::export_user` and `Kind::forget_user`.
struct UserData {
  // The list of admin.export_user that has what its actors give.
  std::string_view list;
  // Looks for the user in one actor's stored rows.
  Trace (&find)(UserTraces& user, const ActorId& actor, const Rows& rows);
  // admin.delete_user says, under the same name, how many of them have erased something.
  bool is_counted = true;
};

struct KindOptions {
  std::optional<WithWorld> with_world;
  std::optional<UserData> user_data;
  // Clients may put its plain writes on streams.
  bool takes_streams = false;
  // An actor that has been used may have stored nothing, so its absence is no sign of damage.
  bool may_store_nothing = false;
  // The nodes keep it active by themselves, so `active_actors` does not count it.
  bool is_always_active = false;
};

struct KindSpec : KindOptions {
  ActorKind letter{};
  // `the world "w1"`, for people.
  std::string (*describe)(const ActorId& actor) = nullptr;
  Address address = nullptr;
  Result<std::unique_ptr<Kind>> (*make)(const KindContext& context) = nullptr;
  std::vector<Operation> operations;
  std::vector<LetterType> letters;
};

class KindTable {
 public:
  // The kinds must outlive it. `others` go to no actor. No letter or name may come twice.
  explicit KindTable(std::vector<const KindSpec*> kinds, std::vector<Operation> others = {});
  KindTable(const KindTable&) = delete;
  KindTable& operator=(const KindTable&) = delete;

  std::span<const KindSpec* const> kinds() const { return kinds_; }
  // Null for an unknown letter.
  const KindSpec* kind(ActorKind letter) const;

  // Those that clients may send.
  std::span<const Operation> operations() const { return operations_; }
  const Operation* operation(std::string_view name) const;

  // For an actor's stored key, which may be damaged.
  std::string describe(std::string_view key) const;
  bool lives_with_world(const ActorId& actor) const;

 private:
  std::vector<const KindSpec*> kinds_;
  std::vector<Operation> operations_;
  std::unordered_map<std::string_view, const Operation*> by_name_;
};

}  // namespace tenure::actors
