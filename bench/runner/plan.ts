// Every measurement, by its name in the results. Rows share them.
import type { Layout } from "./cluster.ts";
import { colyseus, peerLoad, postgres, workerd, workerdCluster } from "./measure-peers.ts";
import { rivet, rivetCluster } from "./measure-rivet.ts";
import {
  eviction,
  failover,
  frozenGateway,
  frozenOwner,
  idleLoad,
  load,
  pacedLoad,
} from "./measure-tenure.ts";
import type { Measurement, Timing } from "./measurement.ts";

/** Long enough for the store's compaction to reach its steady state. */
const STEADY: Timing = { warmup: 15, duration: 20 };
const SHORT: Timing = { warmup: 5, duration: 8 };
/** Long enough to include a ping of each connection. */
const IDLE: Timing = { warmup: 5, duration: 15 };

const NODE: Layout = { nodes: 1 };
const CLUSTER: Layout = { nodes: 3 };
const FLOOR: Layout = { ...NODE, isFloor: true };
const FLOOR_CLUSTER: Layout = { ...CLUSTER, isFloor: true };

const NO_EVICTION: Layout = { ...NODE, settings: { "timing.evict_after": "1h" } };

const W1 = { worlds: 64, clients: 4 };
const W2 = { worlds: 1, clients: 64 };
const W3 = { worlds: 1, clients: 100 };
const PIPELINED = { "in-flight": 40 };
const PIPELINED_WORLDS = { worlds: 16, clients: 4, ...PIPELINED };
const LIGHT = { ...W1, rate: 5000 };
const PACED = { ...W1, rate: 10_000 };
const PLAZA = { workload: "presence", game: "plaza", ...W3, hz: 20, area: 100 };
const CROWD = { ...PLAZA, game: "crowd", clients: 1000, area: 500 };
const ARENAS = { workload: "inputs", game: "arena", worlds: 100, clients: 8, hz: 60 };

function withHistory(history: number): Measurement {
  const layout = { ...NODE, settings: { "storage.history_steps": history } };
  return pacedLoad(layout, { ...PACED, worlds: 16, history }, SHORT);
}

export const PLAN = {
  "node-w1": load(NODE, W1, STEADY),
  // Its own, so that the two are measured within a minute of each other.
  "node-w1-lua": load(NODE, W1, STEADY),
  "node-w1-ts": load({ ...NODE, hasTypeScriptBank: true }, W1, STEADY),
  "node-w2": load(NODE, W2, STEADY),
  "cluster-w1": load(CLUSTER, W1, STEADY),
  "cluster-w2": load(CLUSTER, W2, STEADY),
  "colyseus-w1": peerLoad(colyseus, W1),
  "colyseus-w2": peerLoad(colyseus, W2),
  "workerd-w1": peerLoad(workerd, W1),
  "workerd-w2": peerLoad(workerd, W2),
  "workerd-cluster-w1": peerLoad(workerdCluster, W1),
  "workerd-cluster-w2": peerLoad(workerdCluster, W2),
  "postgres-w1": peerLoad(postgres, W1),
  "postgres-w2": peerLoad(postgres, W2),
  "rivet-w1": peerLoad(rivet, W1),
  "rivet-cluster-w1": peerLoad(rivetCluster, W1),
  "floor-w1": load(FLOOR, W1, SHORT),
  "floor-cluster-w1": load(FLOOR_CLUSTER, W1, SHORT),

  "node-pipelined": load(NODE, PIPELINED_WORLDS, STEADY),
  "floor-pipelined": load(FLOOR, PIPELINED_WORLDS, SHORT),
  "node-w2-pipelined": load(NODE, { ...W2, ...PIPELINED }, STEADY),
  "cluster-w2-pipelined": load(CLUSTER, { ...W2, ...PIPELINED }, STEADY),
  "cluster-slow-sync": load({ ...CLUSTER, syncDelayMicros: 5000 }, { ...W2, ...PIPELINED }, STEADY),
  "cluster-light": pacedLoad(CLUSTER, LIGHT, SHORT),
  "floor-cluster-light": pacedLoad(FLOOR_CLUSTER, LIGHT, SHORT),

  "node-w3": load(NODE, PLAZA, SHORT),
  "node-w3-exact": load(NODE, { ...PLAZA, exact: true }, SHORT),
  "colyseus-w3": peerLoad(colyseus, W3, "presence"),
  crowd: load(NODE, CROWD, SHORT),
  arenas: load(NODE, ARENAS, SHORT),

  "idle-worlds": idleLoad(NO_EVICTION, 100_000, 0, IDLE),
  "idle-worlds-ts": idleLoad({ ...NO_EVICTION, hasTypeScriptBank: true }, 100_000, 0, IDLE),

  "idle-connections": idleLoad(NODE, 40, 250, IDLE),
  evicted: eviction({ keepsLobby: false }),
  "evicted-with-lobby": eviction({ keepsLobby: true }),

  "paced-base": pacedLoad(NODE, PACED, SHORT),
  "paced-worlds": pacedLoad(NODE, { ...PACED, worlds: 640 }, SHORT),
  "paced-members": pacedLoad(NODE, { ...PACED, members: 36 }, SHORT),
  "paced-history-base": withHistory(10_000),
  "paced-history": withHistory(100_000),
  "failover-base": failover(64, 4, 1000),
  "failover-worlds": failover(640, 4, 1000),
  "failover-members": failover(64, 40, 1000),
  "failover-history": failover(64, 4, 10_000),

  "frozen-follower": frozenOwner("follower"),
  "frozen-leader": frozenOwner("leader"),
  "frozen-gateway": frozenGateway,
} satisfies Record<string, Measurement>;

export type MeasurementName = keyof typeof PLAN;
