// The settings of a cluster, with their defaults. docs/operate/config.md describes each one.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::config {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

struct Address {
  // A name or an IP address, without brackets.
  std::string host;
  std::uint16_t port = 0;

  bool is_loopback() const;
  // The host is a name that a resolver answers for, and so may be unknown for a while, or move.
  bool is_named() const;
  // "host:port", with brackets around an IPv6 host.
  std::string to_string() const;
  bool operator==(const Address&) const = default;
};

// An IPv6 address, or an IPv4 one as ::ffff:a.b.c.d.
using Ip = std::array<std::uint8_t, 16>;

// The addresses of one family that start with the same `bits` as `first`, counted of all 128.
struct IpRange {
  Ip first{};
  std::size_t bits = 0;

  bool operator==(const IpRange&) const = default;
};

struct Node {
  NodeName name;
  Address gateway;
  // Set whenever the cluster has several nodes.
  std::optional<Address> peer;
  // Set for the nodes that run a managed etcd member: the first three.
  std::optional<Address> etcd_client;
  std::optional<Address> etcd_peer;
  std::filesystem::path data;
  // Copies of a shard are spread over as many zones as there are. Empty if none is given.
  std::string zone;
};

struct Cluster {
  std::string name;
  std::filesystem::path games;
  std::size_t shards = 64;
  // Left unset in the file, these two are lowered to the number of nodes.
  std::size_t copies = 3;
  std::size_t min_copies = 2;
};

// An identity provider, whose tokens sign users in.
struct Provider {
  // Its users' ids are this, a colon and their `sub`. By default it is the issuer without its
  // scheme.
  std::string name;
  std::string issuer;
  std::vector<std::string> audience;
  std::string jwks_url;
  std::filesystem::path ca_file;
  // How often its keys are fetched again.
  Millis refresh{600000};
};

// It starts the id of every guest.
inline constexpr std::string_view guest_prefix = "guest:";

struct Auth {
  enum class Mode { required, anonymous };

  Mode mode = Mode::required;
  // Empty turns the admin operations off.
  std::string admin_token;
  // Lets a gateway off loopback run in anonymous mode.
  bool allow_anonymous_off_loopback = false;
  // The contents, also where the file names them by `hmac_secret_file` or `public_key_file`.
  std::string hmac_secret;
  std::string public_key;
  std::string issuer;
  std::string audience;
  // Left unset in the file, it is on in anonymous mode.
  bool guests = false;
  Millis guest_token_lifetime{3600000};
  std::vector<Provider> providers;
};

struct Etcd {
  bool managed = false;
  // URLs. With `managed`, the loader fills in those of the members.
  std::vector<std::string> endpoints;
  // A name on PATH, or a path.
  std::string program = "etcd";
};

// Mutual TLS between nodes and to etcd: PEM files, at the same paths on every host.
struct Tls {
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  std::filesystem::path key_file;
};

// How gateways face clients.
struct Gateway {
  // PEM files. With them a gateway speaks only HTTPS and WSS.
  std::filesystem::path cert_file;
  std::filesystem::path key_file;
  // Of the web pages that may call it, besides its own. "*" is any.
  std::vector<std::string> allowed_origins;
  // Whether it serves the console, and each game's pages.
  bool console = true;
  bool game_pages = true;
  // Whether clients are told the addresses of all gateways.
  bool announce = true;
  // Those whose X-Forwarded-For header is believed.
  std::vector<IpRange> trusted_proxies;
};

// Where the lifecycle of worlds is posted.
struct Webhook {
  // Empty turns it off.
  std::string url;
  std::string secret;
  // The hooks to post, and the games to post them of. Empty is the default choice.
  std::vector<std::string> hooks;
  std::vector<std::string> games;
  std::filesystem::path ca_file;
  Millis timeout{5000};
  // Of the posts that wait for the receiver, in one queue.
  std::size_t backlog_bytes = 16 * mib;
  // Posts carry the state and the input, which may be hidden from players.
  bool state = false;
};

// What rules may ask over HTTP.
struct Service {
  std::string name;
  std::string url;
  // Signs each request, as the webhook's does.
  std::string secret;
  // Is sent as a bearer token.
  std::string token;
  // Those that may ask. Empty is all.
  std::vector<std::string> games;
  std::filesystem::path ca_file;
  // Of one attempt, and of all.
  Millis timeout{10000};
  Millis give_up_after{60000};
};

struct Plugins {
  // Shared libraries, in the order in which they get each step.
  std::vector<std::filesystem::path> libraries;
  // Of the steps that wait for one plugin.
  std::size_t queue_bytes = 16 * mib;
};

struct Limits {
  std::size_t frame_bytes = mib;
  std::size_t nesting = 32;
  std::size_t id_bytes = 256;
  // Of one connection.
  std::size_t requests_in_flight = 1024;
  std::size_t unsent_bytes = 4 * mib;
  // Of one gateway: its connections, and the requests that it holds until they are answered.
  std::size_t connections = 20000;
  std::size_t held_bytes = 128 * mib;
  // Of all its connections.
  std::size_t all_unsent_bytes = 256 * mib;
  // Requests that one actor has been given and whose replies have not left the gate.
  std::size_t mailbox = 8192;
  // Of one node: actors in memory, and requests, commits and replies that wait for the gate.
  std::size_t active_actors = 200000;
  std::size_t pending_bytes = 128 * mib;
  // Live idempotency keys in one actor: of one user, and of all users with their replies.
  std::size_t keys_per_user = 100000;
  std::size_t key_bytes = 64 * mib;
  // Clients' own streams in one actor: of one user, and of all users.
  std::size_t streams_per_user = 16;
  std::size_t streams = 16384;
  // Of one client address, and of one connection. 0 is no limit.
  std::size_t connections_per_address = 0;
  std::size_t requests_per_second = 0;
  std::size_t request_burst = 0;
  // Of one world's failed work. Past it the world sends no message and sets no wake.
  std::size_t failure_bytes = 16 * mib;
  // The worlds that one user may make through one gateway: at once, and then in a day.
  std::size_t create_burst = 200;
  std::size_t creates_per_day = 5000;
  // The same for the guests that one client address may make.
  std::size_t guest_burst = 100;
  std::size_t guests_per_day = 2000;
};

struct Scripts {
  // Of one call into a game.
  Millis time_limit{100};
  std::size_t memory_bytes = 64 * mib;
  // What one step may write, and what it may return.
  std::size_t step_bytes = mib;
  // A world's shared state, and each player's.
  std::size_t state_bytes = 2 * mib;
  // Whether the admin token may deploy a C++ game.
  bool allow_native_deploy = false;
};

struct Timing {
  Millis heartbeat{50};
  // A peer that is silent for this long is suspected.
  Millis suspect_after{300};
  // A copy that acknowledges nothing for this long is dropped from the in-sync set.
  Millis slow_copy_after{2000};
  // A node must be back for this long before its shards return to it.
  Millis rebalance_after{5000};
  // How long a gateway holds a request.
  Millis request_timeout{10000};
  // An actor with no request for this long leaves memory.
  Millis evict_after{60000};
  // How long a connection may take to send an HTTP request, or to answer a ping.
  Millis client_timeout{30000};
  Millis key_lifetime{300000};
  // How long an actor remembers a client's own stream after its last request.
  Millis stream_lifetime{300000};
  // How long a connection may take to finish TLS, and then to send its first request.
  Millis handshake_timeout{10000};
  // A WebSocket that has sent no request for this long is closed. 0 is never.
  Millis idle_timeout{0};
  // A node that has been gone for this long has its copies rebuilt on the others.
  Millis rebuild_after{600000};
  // A member with no subscription to their world is absent this long after their last request.
  Millis absent_after{30000};
  // A full singleton frees the seat of one who has not been there for this long.
  Millis unseat_after{120000};
};

struct Storage {
  // Steps between two snapshots of an actor, at least.
  std::size_t snapshot_every = 50;
  // Steps of a world's log that are kept behind its snapshot.
  std::size_t history_steps = 10000;
  // Steps older than this may go sooner. 0 is no limit.
  Millis history_age{0};
  // Steps younger than this are kept beyond `history_steps`, in a quarter of the next bound.
  Millis history_min_age{3600000};
  // Of one world's history, for each 10,000 steps that it is to keep. Older steps go past it.
  std::size_t history_bytes = 16 * mib;
  // Of each shard's log, kept so that a copy can catch up without a snapshot.
  std::size_t log_bytes = 4 * mib;
  std::size_t cache_bytes = 64 * mib;
  // A node stops rather than leave less than this free on its disk.
  std::size_t min_free_bytes = 64 * mib;
  // The scrub reads the whole store after a start, and then this often, at this rate at most.
  Millis scrub_interval{21600000};
  Millis purge_interval{604800000};
  std::size_t scrub_bytes_per_second = 8 * mib;
};

struct Presence {
  // 0 commits each pose before it is answered.
  Millis save_interval{1000};
  // The time between two frames of a subscription, while anything changes.
  Millis tick{50};
  double max_speed = 12;
  double floor_y = 0;
  double max_vertical_offset = 3;
  Millis max_elapsed{500};
  Millis fresh_window{10000};
  Millis idle_cutoff{60000};
};

struct Chat {
  std::size_t history_limit = 100;
  std::size_t max_body_length = 500;
  Millis min_interval{300};
  // Messages kept in one channel. 0 is twice `history_limit`.
  std::size_t retention = 0;
  // Of one world.
  std::size_t max_channels = 256;
};

struct Runtime {
  // For clients' sockets. 0 is one for every four cores.
  std::size_t loops = 0;
  // Workers. 0 is one for each core.
  std::size_t threads = 0;
  // debug, info, warn or error.
  std::string log_level = "info";
  // text or json.
  std::string log_format = "text";
};

struct Config {
  Cluster cluster;
  Auth auth;
  Etcd etcd;
  std::optional<Tls> tls;
  Gateway gateway;
  Webhook webhook;
  Plugins plugins;
  Limits limits;
  Scripts scripts;
  Timing timing;
  Storage storage;
  Presence presence;
  Chat chat;
  Runtime runtime;
  std::vector<Service> services;
  std::vector<Node> nodes;

  // The error lists the names that there are.
  Result<Node> node(std::string_view name) const;
};

// Reads and validates a file. Paths come back absolute. The error is one line:
// `cluster.toml:14: unknown key "gatway"; did you mean "gateway"?`
Result<Config> load(const std::filesystem::path& file);

}  // namespace tenure::config
