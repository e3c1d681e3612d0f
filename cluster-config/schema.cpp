// A new setting is one line here, its field in config.hpp, and its row in docs/operate/config.md.
#include "cluster-config/schema.hpp"

#include "cluster-config/list_readers.hpp"

namespace tenure::config {
namespace {

using namespace std::chrono_literals;
using Settings = std::vector<Setting>;
using Folder = std::filesystem::path;

constexpr auto required = Setting::Need::required;
constexpr std::size_t gib = 1024 * mib;
constexpr std::size_t million = 1'000'000;
constexpr std::int64_t farthest = 1'000'000'000;
constexpr std::size_t shortest_secret = 16;
// RFC 7518, 3.2: an HS256 key is at least as long as its hash.
constexpr std::size_t shortest_hmac_secret = 32;

Settings settings(Cluster& cluster, const Folder& folder) {
  return {
      {"name", read::name(cluster.name), required},
      {"games", read::path(cluster.games, folder), required},
      {"shards", read::count(cluster.shards, 1, 1024)},
      {"copies", read::count(cluster.copies, 1, most_nodes)},
      {"min_copies", read::count(cluster.min_copies, 1, most_nodes)},
  };
}

Settings settings(Auth& auth, const Folder& folder) {
  return {
      {"mode", read::enumerator(auth.mode, {"required", "anonymous"})},
      {"admin_token", read::secret(auth.admin_token, shortest_secret)},
      {"admin_token_file", read::secret_file(auth.admin_token, shortest_secret, folder)},
      {"admin_token_env", read::secret_env(auth.admin_token, shortest_secret)},
      {"allow_anonymous_off_loopback", read::flag(auth.allow_anonymous_off_loopback)},
      {"hmac_secret", read::secret(auth.hmac_secret, shortest_hmac_secret)},
      {"hmac_secret_file", read::secret_file(auth.hmac_secret, shortest_hmac_secret, folder)},
      {"hmac_secret_env", read::secret_env(auth.hmac_secret, shortest_hmac_secret)},
      {"public_key", read::secret(auth.public_key, shortest_secret)},
      {"public_key_file", read::secret_file(auth.public_key, shortest_secret, folder)},
      {"public_key_env", read::secret_env(auth.public_key, shortest_secret)},
      {"issuer", read::text(auth.issuer)},
      {"audience", read::text(auth.audience)},
      {"guests", read::flag(auth.guests)},
      {"guest_token_lifetime", read::duration(auth.guest_token_lifetime, 1s, 30 * 24h)},
  };
}

Settings settings(Etcd& etcd, const Folder& folder) {
  return {
      {"managed", read::flag(etcd.managed)},
      {"endpoints", read::urls(etcd.endpoints)},
      {"program", read::program(etcd.program, folder)},
  };
}

Settings settings(Tls& tls, const Folder& folder) {
  return {
      {"ca_file", read::readable_path(tls.ca_file, folder), required},
      {"cert_file", read::readable_path(tls.cert_file, folder), required},
      {"key_file", read::readable_path(tls.key_file, folder), required},
  };
}

Settings settings(Webhook& webhook, const Folder& folder) {
  return {
      {"url", read::web_url(webhook.url)},
      {"secret", read::secret(webhook.secret, shortest_secret)},
      {"secret_file", read::secret_file(webhook.secret, shortest_secret, folder)},
      {"secret_env", read::secret_env(webhook.secret, shortest_secret)},
      {"hooks",
       read::words(webhook.hooks,
                   {"on_match_created", "on_player_joined", "on_player_left", "on_player_action",
                    "on_match_started", "on_state_transition", "on_match_ended"})},
      {"games", read::names(webhook.games)},
      {"state", read::flag(webhook.state)},
      {"ca_file", read::readable_path(webhook.ca_file, folder)},
      {"timeout", read::duration(webhook.timeout, 100ms, 1min)},
      {"backlog_bytes", read::size(webhook.backlog_bytes, kib, 64 * gib)},
  };
}

Settings settings(Plugins& plugins, const Folder& folder) {
  return {
      {"libraries", read::paths(plugins.libraries, folder)},
      {"queue_bytes", read::size(plugins.queue_bytes, kib, 16 * gib)},
  };
}

Settings settings(Gateway& gateway, const Folder& folder) {
  return {
      {"cert_file", read::readable_path(gateway.cert_file, folder)},
      {"key_file", read::readable_path(gateway.key_file, folder)},
      {"allowed_origins", read::origins(gateway.allowed_origins)},
      {"console", read::flag(gateway.console)},
      {"game_pages", read::flag(gateway.game_pages)},
      {"announce", read::flag(gateway.announce)},
      {"trusted_proxies", read::ip_ranges(gateway.trusted_proxies)},
  };
}

Settings settings(Limits& limits) {
  return {
      {"frame_bytes", read::size(limits.frame_bytes, kib, 16 * mib)},
      {"nesting", read::count(limits.nesting, 4, 100)},
      {"id_bytes", read::size(limits.id_bytes, 32, 4 * kib)},
      {"requests_in_flight", read::count(limits.requests_in_flight, 1, million)},
      {"all_unsent_bytes", read::size(limits.all_unsent_bytes, mib, 1024 * gib)},
      {"unsent_bytes", read::size(limits.unsent_bytes, kib, gib)},
      {"connections", read::count(limits.connections, 1, million)},
      {"connections_per_address", read::count(limits.connections_per_address, 0, million)},
      {"requests_per_second", read::count(limits.requests_per_second, 0, million)},
      {"request_burst", read::count(limits.request_burst, 0, million)},
      {"held_bytes", read::size(limits.held_bytes, kib, 64 * gib)},
      {"mailbox", read::count(limits.mailbox, 1, million)},
      {"active_actors", read::count(limits.active_actors, 1, 100 * million)},
      {"pending_bytes", read::size(limits.pending_bytes, kib, 64 * gib)},
      {"keys_per_user", read::count(limits.keys_per_user, 1, 100 * million)},
      {"failure_bytes", read::size(limits.failure_bytes, kib, 64 * gib)},
      {"create_burst", read::count(limits.create_burst, 1, 1'000'000'000)},
      {"creates_per_day", read::count(limits.creates_per_day, 1, 1'000'000'000)},
      {"guest_burst", read::count(limits.guest_burst, 1, 1'000'000'000)},
      {"guests_per_day", read::count(limits.guests_per_day, 1, 1'000'000'000)},
      {"key_bytes", read::size(limits.key_bytes, kib, 64 * gib)},
      {"streams_per_user", read::count(limits.streams_per_user, 1, 1024)},
      {"streams", read::count(limits.streams, 1, million)},
  };
}

Settings settings(Scripts& scripts) {
  return {
      {"time_limit", read::duration(scripts.time_limit, 1ms, 1min)},
      {"memory_bytes", read::size(scripts.memory_bytes, mib, 16 * gib)},
      {"step_bytes", read::size(scripts.step_bytes, kib, 16 * mib)},
      {"state_bytes", read::size(scripts.state_bytes, kib, 16 * mib)},
      {"allow_native_deploy", read::flag(scripts.allow_native_deploy)},
  };
}

Settings settings(Timing& timing) {
  return {
      {"heartbeat", read::duration(timing.heartbeat, 10ms, 10s)},
      {"suspect_after", read::duration(timing.suspect_after, 50ms, 10min)},
      {"slow_copy_after", read::duration(timing.slow_copy_after, 50ms, 10min)},
      {"rebalance_after", read::duration(timing.rebalance_after, 0ms, 24h)},
      {"rebuild_after", read::duration(timing.rebuild_after, 100ms, 24h * 365)},
      {"request_timeout", read::duration(timing.request_timeout, 100ms, 10min)},
      {"absent_after", read::duration(timing.absent_after, 100ms, 3650 * 24h)},
      {"unseat_after", read::duration(timing.unseat_after, 100ms, 3650 * 24h)},
      {"evict_after", read::duration(timing.evict_after, 10ms, 24h)},
      {"client_timeout", read::duration(timing.client_timeout, 100ms, 1h)},
      {"handshake_timeout", read::duration(timing.handshake_timeout, 100ms, 1h)},
      {"idle_timeout", read::duration(timing.idle_timeout, 0ms, 24h)},
      {"key_lifetime", read::duration(timing.key_lifetime, 100ms, 24h)},
      {"stream_lifetime", read::duration(timing.stream_lifetime, 100ms, 24h)},
  };
}

Settings settings(Storage& storage) {
  return {
      {"snapshot_every", read::count(storage.snapshot_every, 1, million)},
      {"history_steps", read::count(storage.history_steps, 0, 1000 * million)},
      {"history_min_age", read::duration(storage.history_min_age, 0ms, 3650 * 24h)},
      {"history_bytes", read::size(storage.history_bytes, 64 * kib, 1024 * gib)},
      {"history_age", read::duration(storage.history_age, 0ms, 3650 * 24h)},
      {"log_bytes", read::size(storage.log_bytes, kib, gib)},
      {"cache_bytes", read::size(storage.cache_bytes, mib, 1024 * gib)},
      {"min_free_bytes", read::size(storage.min_free_bytes, 0, million * gib)},
      {"purge_interval", read::duration(storage.purge_interval, 100ms, 3650 * 24h)},
      {"scrub_interval", read::duration(storage.scrub_interval, 100ms, 3650 * 24h)},
      {"scrub_bytes_per_second", read::size(storage.scrub_bytes_per_second, 64 * kib, 1024 * gib)},
  };
}

Settings settings(Presence& presence) {
  return {
      {"save_interval", read::duration(presence.save_interval, 0ms, 1h)},
      {"tick", read::duration(presence.tick, 1ms, 10s)},
      {"max_speed", read::real(presence.max_speed, 0, farthest)},
      {"floor_y", read::real(presence.floor_y, -farthest, farthest)},
      {"max_vertical_offset", read::real(presence.max_vertical_offset, 0, farthest)},
      {"max_elapsed", read::duration(presence.max_elapsed, 1ms, 1h)},
      {"fresh_window", read::duration(presence.fresh_window, 10ms, 24h)},
      {"idle_cutoff", read::duration(presence.idle_cutoff, 10ms, 24h)},
  };
}

Settings settings(Chat& chat) {
  return {
      {"history_limit", read::count(chat.history_limit, 1, 10'000)},
      {"max_body_length", read::count(chat.max_body_length, 1, 100'000)},
      {"min_interval", read::duration(chat.min_interval, 0ms, 1h)},
      {"retention", read::count(chat.retention, 0, 1000 * million)},
      {"max_channels", read::count(chat.max_channels, 1, 100'000)},
  };
}

Settings settings(Runtime& runtime) {
  return {
      {"loops", read::count(runtime.loops, 0, 64)},
      {"threads", read::count(runtime.threads, 0, 1024)},
      {"log_level", read::word(runtime.log_level, {"debug", "info", "warn", "error"})},
      {"log_format", read::word(runtime.log_format, {"text", "json"})},
  };
}

}  // namespace

std::vector<Section> sections_of(Config& config, const Folder& folder) {
  return {
      {"cluster", settings(config.cluster, folder)},
      {"auth", settings(config.auth, folder)},
      {"etcd", settings(config.etcd, folder)},
      {"tls", settings(config.tls.emplace(), folder)},
      {"webhook", settings(config.webhook, folder)},
      {"plugins", settings(config.plugins, folder)},
      {"gateway", settings(config.gateway, folder)},
      {"limits", settings(config.limits)},
      {"scripts", settings(config.scripts)},
      {"timing", settings(config.timing)},
      {"storage", settings(config.storage)},
      {"presence", settings(config.presence)},
      {"chat", settings(config.chat)},
      {"runtime", settings(config.runtime)},
  };
}

Section section_of(Provider& provider, const Folder& folder) {
  return {"auth.provider",
          {
              {"issuer", read::text(provider.issuer), required},
              {"audience", read::one_or_more(provider.audience), required},
              {"jwks_url", read::web_url(provider.jwks_url), required},
              {"name", read::text(provider.name)},
              {"ca_file", read::readable_path(provider.ca_file, folder)},
              {"refresh", read::duration(provider.refresh, 1s, 24h)},
          }};
}

Section section_of(Service& service, const Folder& folder) {
  return {"service",
          {
              {"name", read::name(service.name), required},
              {"url", read::web_url(service.url), required},
              {"secret", read::secret(service.secret, shortest_secret)},
              {"secret_file", read::secret_file(service.secret, shortest_secret, folder)},
              {"secret_env", read::secret_env(service.secret, shortest_secret)},
              {"token", read::secret(service.token, 1)},
              {"token_file", read::secret_file(service.token, 1, folder)},
              {"token_env", read::secret_env(service.token, 1)},
              {"games", read::one_or_more(service.games)},
              {"ca_file", read::readable_path(service.ca_file, folder)},
              {"timeout", read::duration(service.timeout, 100ms, 5min)},
              {"give_up_after", read::duration(service.give_up_after, 0ms, 7 * 24h)},
          }};
}

Section section_of(Node& node, const Folder& folder) {
  return {"node",
          {
              {"name", read::name(node.name), required},
              {"gateway", read::address(node.gateway), required},
              {"peer", read::reachable_address(node.peer)},
              {"etcd_client", read::reachable_address(node.etcd_client)},
              {"etcd_peer", read::reachable_address(node.etcd_peer)},
              {"zone", read::name(node.zone)},
              {"data", read::path(node.data, folder), required},
          }};
}

}  // namespace tenure::config
