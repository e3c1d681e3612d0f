// Operations that need the admin token, except under `tenure dev`.
import type { Connection } from "../connection/connection.js";
import { read } from "../connection/pending.js";
import { Stream } from "../connection/stream.js";
import type { Value } from "../state/value.js";

export interface ShardStatus {
  shard: number;
  epoch: number;
  owner: string | null;
  in_sync: string[];
  serving: boolean;
}

export interface DiskStatus {
  state: "sound" | "slow" | "damaged" | "refilling";
  /** How long a commit has lately waited for a sync. */
  sync_ms: number;
  damaged_shards: number;
  /** The first 20 of what is damaged now, in words. */
  corrupt: string[];
  /** Since the node started, as is `last_damage`. */
  repairs: number;
  last_damage: { what: string; at: number } | null;
}

export interface ClusterStatus {
  cluster: string;
  /** The node that answered. */
  node: string;
  ready: boolean;
  copies: number;
  active_actors: number;
  nodes: {
    name: string;
    gateway: string;
    up: boolean;
    owns: number;
    holds: number;
    /** Null for a node that is out of reach. */
    disk: DiskStatus | null;
  }[];
  shards: ShardStatus[];
}

export interface AdminCommandOptions {
  /** The member as whom it runs. */
  user?: string;
  scope?: { players?: readonly string[]; chunk_keys?: readonly string[] };
}

/** Past this many, the streams to worlds that have nothing unsettled are dropped. */
const MOST_STREAMS = 1024;

export class Admin {
  readonly #streams = new Map<string, Stream>();

  /** @internal */
  constructor(private readonly connection: Connection) {}

  status(): Promise<ClusterStatus> {
    return read(this.connection, "admin.status", {});
  }

  locate(world: string): Promise<ShardStatus> {
    return read(this.connection, "admin.locate", { world });
  }

  /** Runs any of a game's commands, once and in order, and gives what the rules return. */
  async command<T = Value>(
    world: string,
    command: string,
    input?: unknown,
    options: AdminCommandOptions = {},
  ): Promise<T> {
    return (
      await this.#stream(world).write<{ value: T }>("admin.command", { ...options, command, input })
    ).value;
  }

  /** Closes a world for good. */
  async close(world: string): Promise<void> {
    await this.#stream(world).write("admin.close", {});
  }

  #stream(world: string): Stream {
    if (this.#streams.size >= MOST_STREAMS) {
      for (const [id, { isIdle }] of this.#streams) if (isIdle) this.#streams.delete(id);
    }
    const stream =
      this.#streams.get(world) ?? new Stream(this.connection, "admin.command", { world });
    this.#streams.set(world, stream);
    return stream;
  }
}
