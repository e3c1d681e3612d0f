// Reads the fields of presence requests. Pure: any thread. A field of the wrong type is
// `bad_request`, and one past its limit is `too_large`.
#pragma once

#include "game/presence_pose.hpp"
#include "wire/error.hpp"

namespace tenure::game {

inline constexpr std::size_t max_session_bytes = 256;
inline constexpr std::size_t max_label_bytes = 256;
inline constexpr std::size_t max_kind_bytes = 1024;
inline constexpr std::size_t max_appearance_entries = 32;
// Of one text value, in code points.
inline constexpr std::size_t max_appearance_text = 256;
// Of the whole map, as MessagePack.
inline constexpr std::size_t max_appearance_bytes = 16384;

struct SyncRequest {
  // Absent in a keep-alive.
  std::optional<PoseRequest> pose;
  std::optional<std::string> session;
  std::optional<std::string> label;
  // Only a request to the game's hook. Empty asks for none.
  std::optional<std::string> kind;
  // A map of booleans, numbers and text that replaces the stored one. Null keeps the stored one.
  Value appearance;
  // The caller wants a result only if it has been displaced.
  bool quiet = false;
  // If given, the session stands by while another is listed. With false it displaces none that
  // has claimed the lane since it did.
  std::optional<bool> claim;
};

Result<SyncRequest> parse_sync(const Value& request);
// The session that a presence.leave or presence.subscribe names, if any.
Result<std::optional<std::string>> parse_session(const Value& request);

}  // namespace tenure::game
