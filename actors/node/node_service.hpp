// Serves the calls that are for a node itself and for none of its actors. On the node actor's
// thread.
#pragma once

#include <map>

#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

// Such a call has the node as its actor's name. It may be repeated.
inline constexpr std::string_view desk_op = "engine.desk";

class Desk {
 public:
  virtual ~Desk() = default;

  virtual void serve(Request request) = 0;
  // After the shards have advanced. Gives the replies that may leave.
  virtual std::vector<Reply> flush() = 0;
  // While this is true, no gate of the node lets anything out.
  virtual bool holds_outputs() const = 0;
};

// It answers at once the calls whose partition is its name. They wait behind no backup's calls.
using DeskService = std::function<Answer(const Call&)>;
inline constexpr std::string_view metrics_service = "metrics";
// Closes the sockets of the call's user.
inline constexpr std::string_view sign_out_service = "sign_out";

// A desk that leaves all other calls to `rest`.
std::unique_ptr<Desk> with_services(std::map<std::string_view, DeskService> services,
                                    std::unique_ptr<Desk> rest);

}  // namespace tenure::actors
