// The targets and the further checks, in the rows that `--only` names.
import type { MeasurementName } from "./plan.ts";
import * as q from "./quantities.ts";
import { WORKLOADS } from "./servers.ts";
import type { Bound, Check, Reference } from "./verdict.ts";

/** The store's buffers come and go, so "no memory" is a fiftieth of what an idle world may take. */
const EVICTED_BYTES = 100;

type Target = [quantity: q.Quantity, bound?: Bound, reference?: Reference];

function checks(workload: string, measurement: MeasurementName, ...targets: Target[]): Check[] {
  return targets.map(([quantity, bound, reference]) => {
    return { workload, measurement, quantity, bound, reference };
  });
}

function against(label: string, measurement: MeasurementName): Reference {
  return { label, measurement };
}

const COLYSEUS_W1 = against("Colyseus", "colyseus-w1");
const COLYSEUS_W3 = against("Colyseus", "colyseus-w3");
const IDLE_CPU: Target = [q.CORES, ["under", 0.02]];

type Scaled = "worlds" | "members" | "history";

function costOfTenTimes(what: Scaled, base: MeasurementName): Check[] {
  const cost: Target = [q.CPU, ["at most", 1.5], against("the base", base)];
  return checks(`ten times the ${what}`, `paced-${what}`, cost);
}

function pauseOfTenTimes(what: Scaled): Check[] {
  const pause: Target = [q.PAUSE, ["at most", 2], against("the base", "failover-base")];
  return checks(`ten times the ${what}`, `failover-${what}`, pause);
}

export const TARGETS: Record<string, Check[]> = {
  w1: checks("w1, one node", "node-w1", [q.CPU, ["at most", 0.6], COLYSEUS_W1]),
  "w1-cluster": checks("w1, three nodes", "cluster-w1", [q.CPU, ["at most", 1.2], COLYSEUS_W1]),
  pipelined: checks("16 worlds, 64 clients with 40 in flight each, one node", "node-pipelined", [
    q.RATE,
    ["at least", 0.6],
    against("the floor", "floor-pipelined"),
  ]),
  latency: checks("three nodes at 5,000 commands a second", "cluster-light", [
    q.MEDIAN,
    ["at most", 1.5],
    against("the floor", "floor-cluster-light"),
  ]),
  arenas: checks("100 arenas of 8 players at 60 Hz, one node", "arenas", [
    q.ON_TIME,
    ["at least", 0.99],
  ]),
  w3: checks("w3: 100 players at 20 Hz", "node-w3", [q.CORES, ["at most", 0.4], COLYSEUS_W3]),
  frozen: [
    ...checks("the owner is frozen, seen from a live gateway", "frozen-follower", [
      q.PAUSE,
      ["at most", 400],
    ]),
    ...checks("the same if it led etcd", "frozen-leader", [q.PAUSE, ["at most", 700]]),
  ],
  "frozen-sdk": checks("an SDK client of the frozen node, in a ticking world", "frozen-gateway", [
    q.PAUSE,
    ["at most", 1500],
  ]),
  "many-worlds": pauseOfTenTimes("worlds"),
  "idle-world": checks("100,000 idle worlds", "idle-worlds", [q.MEMORY, ["at most", 5 * 1024]]),
};

export const FURTHER_CHECKS: Record<string, Check[]> = {
  "cluster-rate": [
    ...checks("w1, three nodes", "cluster-w1", [
      q.RATE,
      ["at least", 15],
      against("workerd's cluster", "workerd-cluster-w1"),
    ]),
    ...checks("w2, three nodes", "cluster-w2", [
      q.RATE,
      ["at least", 10],
      against("workerd's cluster", "workerd-cluster-w2"),
    ]),
  ],
  typescript: [
    ...checks("w1, one node, with the bank in TypeScript", "node-w1-ts", [
      q.CPU,
      ["at most", 1.3],
      against("Lua", "node-w1-lua"),
    ]),
    ...checks("100,000 idle worlds in TypeScript", "idle-worlds-ts", [
      q.MEMORY,
      ["at most", 1],
      against("Lua", "idle-worlds"),
    ]),
  ],
  "one-world": checks("w2, one node, 40 in flight each", "node-w2-pipelined", [q.RATE]),
  "slow-sync": checks(
    "w2, three nodes, 40 in flight each, 5 ms added to each fsync",
    "cluster-slow-sync",
    [q.RATE, ["at least", 0.5], against("no delay", "cluster-w2-pipelined")],
  ),
  "w3-frames": [
    ...checks(
      "w3",
      "node-w3",
      [q.BYTES, ["at most", 0.5], COLYSEUS_W3],
      [q.FRAMES, undefined, COLYSEUS_W3],
    ),
    ...checks(
      "w3 with exact poses",
      "node-w3-exact",
      [q.CORES, undefined, COLYSEUS_W3],
      [q.BYTES, undefined, COLYSEUS_W3],
    ),
  ],
  crowd: checks(
    "1,000 players at 20 Hz in one world, with a radius",
    "crowd",
    [q.FRAMES, ["at least", 19]],
    [q.POSES, ["at least", 19_000]],
    [q.CORES, ["under", 1]],
  ),
  "arenas-cpu": checks("100 arenas", "arenas", [q.CORES]),
  idle: [
    ...checks("100,000 idle worlds", "idle-worlds", IDLE_CPU),
    ...checks(
      "10,000 idle connections",
      "idle-connections",
      [q.MEMORY, ["under", 10 * 1024]],
      IDLE_CPU,
    ),
  ],
  evicted: [
    ...checks("50,000 more evicted worlds, with a cache of 1 MiB", "evicted", [
      q.GROWTH,
      ["under", EVICTED_BYTES],
    ]),
    ...checks("the same with their lobby in memory", "evicted-with-lobby", [
      q.GROWTH,
      ["under", EVICTED_BYTES],
    ]),
  ],
  "ten-times": [
    ...costOfTenTimes("worlds", "paced-base"),
    ...costOfTenTimes("members", "paced-base"),
    ...pauseOfTenTimes("members"),
    ...costOfTenTimes("history", "paced-history-base"),
    ...pauseOfTenTimes("history"),
  ],
};

export const ROWS = { ...TARGETS, ...FURTHER_CHECKS };

/** The table of all servers counts as one more row. */
export const SERVERS_ROW = "servers";
export const ROW_NAMES = [...Object.keys(ROWS), SERVERS_ROW];

function needsOf(row: string): MeasurementName[] {
  if (row === SERVERS_ROW) {
    return WORKLOADS.flatMap(({ servers }) => servers.map(({ measurement }) => measurement));
  }
  return (ROWS[row] ?? []).flatMap(({ measurement, reference }) =>
    reference ? [reference.measurement, measurement] : [measurement],
  );
}

/** Each once, and a figure soon after its reference. */
export function measurementsOf(rows: readonly string[]): MeasurementName[] {
  return [...new Set(rows.flatMap(needsOf))];
}
