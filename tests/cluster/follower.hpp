// A client that subscribes to a world's view or chunks and keeps a copy, as an SDK would. It fails
// the test on a frame that breaks the protocol.
#pragma once

#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {

class Follower {
 public:
  // The connection must be used for nothing else.
  Follower(client::Client client, std::string op, Map request);

  // Takes one frame.
  const Value& next();
  // Takes frames until it has had the whole of that step, which must give it one.
  void reach(std::int64_t seq);
  // Drops the connection, and subscribes on another from where it stands.
  void resume(client::Client client);

  const Value& view() const { return view_; }
  std::int64_t cursor() const { return cursor_; }
  const Array& frames() const { return frames_; }
  // One field of each frame of that kind.
  Array column(std::string_view event, std::string_view field) const;

 private:
  client::Client client_;
  std::string op_;
  Map request_;
  Value view_;
  std::int64_t cursor_ = -1;
  Array frames_;
};

// Adds the game "stage", with commands that write each part of a world, emit and set wakes.
void add_stage_game(const Cluster& cluster);

}  // namespace tenure::testing
