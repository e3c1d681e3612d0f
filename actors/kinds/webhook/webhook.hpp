// The webhook actor of a shard: a stored queue of its worlds' posts, which it sends one at a time
// until each is acknowledged. It takes a letter at once, whatever the receiver does.
#pragma once

#include "actors/durable/kind.hpp"
#include "actors/plugins/http_poster.hpp"

namespace tenure::actors {

// `config`, `poster` and `rows` must outlive it. With no poster, the posts wait.
std::unique_ptr<Kind> make_webhook(const config::Config& config, HttpPoster* poster,
                                   const Activation& activation, OwnRows& rows);

}  // namespace tenure::actors
