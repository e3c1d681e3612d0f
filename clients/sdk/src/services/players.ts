// What a game keeps of its players outside any world.
import type { Connection } from "../connection/connection.js";
import { read, writeOnce } from "../connection/pending.js";

/** A `bigint` only beyond 2^53. */
export type Score = number | bigint;

export interface BoardOptions {
  /** "world" if `world` is given, and otherwise "global". */
  scope?: "global" | "world" | "profile";
  world?: string;
}

export class Leaderboard {
  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly board: BoardOptions & { game: string; stat: string },
  ) {}

  async top(limit?: number): Promise<{ rank: number; user: string; value: Score }[]> {
    const fields = { ...this.board, limit };
    return (await read<{ entries: [] }>(this.connection, "leaderboard.top", fields)).entries;
  }

  /** By default, this user's. `total` counts the board's rows. */
  rank(user?: string): Promise<{ user: string; total: number; rank?: number; value?: Score }> {
    return read(this.connection, "leaderboard.rank", { ...this.board, user });
  }
}

export class Profile<Data> {
  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly game: string,
  ) {}

  /** Null if this user has none. */
  async get(): Promise<Data | null> {
    return (await read<{ data: Data | null }>(this.connection, "profile.get", { game: this.game }))
      .data;
  }

  /** The totals of awards with the scope "profile": this user's, or another's. */
  async stats(user?: string): Promise<Record<string, Score>> {
    const fields = { game: this.game, user };
    return (
      await read<{ stats: Record<string, Score> }>(this.connection, "leaderboard.stats", fields)
    ).stats;
  }

  /** Makes the user leave their world, and deletes their data for good. */
  async delete(): Promise<void> {
    await writeOnce(this.connection, "profile.delete", { game: this.game });
  }
}
