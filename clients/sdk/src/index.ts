export type {
  Admin,
  AdminCommandOptions,
  ClusterStatus,
  DiskStatus,
  ShardStatus,
} from "./admin.js";
export type { Channel, Feed, FeedEntry, Message, PageOptions, Posted, Receipt } from "./chat.js";
export { chunkKeyAt, chunkKeysAround, type Chunks, type Position } from "./chunks.js";
export { Client, type Page, type Session } from "./client.js";
export type { WorldClock } from "./clock.js";
export type { ConnectionState, Status } from "./connection.js";
export type { Stop } from "./emitter.js";
export { TenureError, type ErrorCode } from "./errors.js";
export type {
  Filters,
  Game,
  Listing,
  Match,
  Meta,
  NewWorld,
  Round,
  Timestep,
  View,
} from "./game.js";
export type { Push } from "./link.js";
export type { Lobby } from "./lobby.js";
export type { At, Change, Mirror, Path } from "./mirror.js";
export type { ClientOptions, Socket } from "./options.js";
export type { BoardOptions, Leaderboard, Profile, Score } from "./players.js";
export type { Move, Pose } from "./pose-gate.js";
export type { Prediction, PredictionRules } from "./prediction.js";
export type { Looks, Presence, PresenceOptions, PresenceRow, Resident } from "./presence.js";
export type { QueueOptions } from "./queue.js";
export type { Interpolation, Realtime, RealtimeOptions } from "./realtime.js";
export type { Peer, Relay, RelayMessage } from "./relay.js";
export { blend } from "./track.js";
export { float, type Float, type Value, type ValueMap } from "./value.js";
export type { World } from "./world.js";
