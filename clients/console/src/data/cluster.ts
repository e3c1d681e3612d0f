// The cluster's status, kept fresh on every page, and what has happened to it meanwhile.
import type { DiskStatus } from "@tenure/client";
import { count } from "../ui/format.js";
import type { Tone } from "../ui/parts.js";
import { Poll } from "./poll.js";
import type { Shard, Status } from "./replies.js";
import { hasCode, type Session } from "./session.js";

export interface Happening {
  id: number;
  time: number;
  tone: Tone;
  text: string;
}

const MOST_HAPPENINGS = 50;

export const DISK_TONES: Record<DiskStatus["state"], Tone> = {
  sound: "good",
  slow: "warn",
  damaged: "bad",
  refilling: "warn",
};

function diskNews(name: string, { state, damaged_shards }: DiskStatus): string {
  const news = {
    sound: "has a sound disk again",
    slow: "has a slow disk",
    damaged: `has damage in ${count(damaged_shards, "shard")}`,
    refilling: "is being refilled",
  };
  return `Node ${name} ${news[state]}`;
}

/** Then some worlds may answer `corrupt`, though every shard is serving. */
export function hasDamage(status: Status): boolean {
  return status.nodes.some(({ disk }) => disk?.state === "damaged");
}

const VERDICTS = {
  healthy: { tone: "good", title: "Healthy" },
  degraded: { tone: "warn", title: "Degraded" },
  not_ready: { tone: "bad", title: "Not ready" },
} as const;

/** The server's verdict, with its causes as sentences. */
export function healthOf({ health }: Status): { tone: Tone; title: string; causes: string[] } {
  const causes = health.causes.map((cause) => `${cause.replace(/^node /, "Node ")}.`);
  return { ...VERDICTS[health.state], causes };
}

/** One that is changing its owner is only pausing. */
export function isServed({ serving, changing_owner }: Shard): boolean {
  return serving || changing_owner;
}

function* diskDifferences(
  name: string,
  was: DiskStatus | undefined,
  disk: DiskStatus,
): Generator<[Tone, string]> {
  if (disk.last_damage && disk.last_damage.at !== was?.last_damage?.at) {
    yield ["bad", `Node ${name} found damage: ${disk.last_damage.what}`];
  }
  const repairs = disk.repairs - (was?.repairs ?? 0);
  if (repairs > 0) yield ["good", `Node ${name} made ${count(repairs, "repair")}`];
  if (disk.state !== (was?.state ?? "sound")) yield [DISK_TONES[disk.state], diskNews(name, disk)];
}

function* differences(
  before: Status,
  after: Status,
  disks: Map<string, DiskStatus>,
): Generator<[Tone, string]> {
  for (const { name, up, drained, disk } of after.nodes) {
    const was = before.nodes.find((node) => node.name === name);
    if (!was) yield ["info", `Node ${name} joined`];
    if (was && was.up !== up)
      yield up ? ["good", `Node ${name} is up`] : ["bad", `Node ${name} went down`];
    if (was && was.drained !== drained) {
      yield ["info", `Node ${name} is ${drained ? "being" : "no longer"} drained`];
    }
    if (disk) yield* diskDifferences(name, disks.get(name), disk);
  }
  for (const { name } of before.nodes) {
    if (!after.nodes.some((node) => node.name === name)) yield ["info", `Node ${name} left`];
  }
  const gains = new Map<string, number>();
  for (const { shard, owner } of after.shards) {
    const was = before.shards[shard]?.owner;
    if (owner === null || owner === was) continue;
    const route = `${was ? `from ${was} ` : ""}to ${owner}`;
    gains.set(route, (gains.get(route) ?? 0) + 1);
  }
  for (const [route, shards] of gains) yield ["plain", `${count(shards, "lease")} went ${route}`];
  const { tone, title } = healthOf(after);
  if (title !== healthOf(before).title) yield [tone, `The cluster is ${title.toLowerCase()}`];
}

export class ClusterWatch {
  readonly status: Poll<Status>;
  /** The newest first. */
  happenings: Happening[] = [];

  constructor(session: Session) {
    // As last heard of, so that a node that was cut off does not tell its old news again.
    const disks = new Map<string, DiskStatus>();
    const read = async (before: Status | undefined) => {
      const after = await session.askAnyGateway<Status>("admin.status");
      for (const [tone, text] of before ? differences(before, after, disks) : []) {
        const id = (this.happenings[0]?.id ?? 0) + 1;
        this.happenings.unshift({ id, time: Date.now(), tone, text });
      }
      for (const { name, disk } of after.nodes) if (disk) disks.set(name, disk);
      this.happenings.splice(MOST_HAPPENINGS);
      return after;
    };
    this.status = new Poll(read, () => 1000);
  }

  /** No gateway answers. */
  get isLost(): boolean {
    return hasCode(this.status.error, "disconnected");
  }

  isDown(node: string | null): boolean {
    return this.status.value?.nodes.some(({ name, up }) => name === node && !up) ?? false;
  }

  /** A node has one colour on every page. */
  colourOf(node: string | null): number {
    return this.status.value?.nodes.findIndex(({ name }) => name === node) ?? -1;
  }
}
