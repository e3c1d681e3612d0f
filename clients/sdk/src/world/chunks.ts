import type { Connection } from "../connection/connection.js";
import { TenureError } from "../errors.js";
import { Mirror } from "../state/mirror.js";
import { Steps } from "./steps.js";

export interface Position {
  x: number;
  z: number;
}

const MOST_CHUNKS = 64;

function cellOf(coordinate: number, size: number): number {
  const cell = Math.floor(coordinate / size);
  if (size > 0 && Number.isSafeInteger(cell)) return cell;
  throw new TenureError("bad_request", "a position must be finite, and a chunk's size positive");
}

/** `size` is the game's `chunk_size`. */
export function chunkKeyAt({ x, z }: Position, size: number): string {
  return `${cellOf(x, size)},${cellOf(z, size)}`;
}

/** The keys of the square around a position, as the server's rules count them. */
export function chunkKeysAround({ x, z }: Position, radius: number, size: number): string[] {
  if (radius < 0) throw new TenureError("bad_request", "a radius must not be negative");
  const [west, east] = [cellOf(x - radius, size), cellOf(x + radius, size)];
  const [north, south] = [cellOf(z - radius, size), cellOf(z + radius, size)];
  if ((east - west + 1) * (south - north + 1) > 1024) {
    throw new TenureError(
      "too_large",
      "the radius covers more than 1024 chunks; use a smaller one",
    );
  }
  const keys = [];
  for (let cx = west; cx <= east; cx++) {
    for (let cz = north; cz <= south; cz++) keys.push(`${cx},${cz}`);
  }
  return keys;
}

/**
 * A mirror of some of a world's chunks, by key. To its listeners, a chunk that comes into range is
 * added, and one that goes out of it is removed.
 */
export class Chunks<Chunk> extends Mirror<Readonly<Record<string, Chunk>>> {
  #steps: Steps | undefined;
  #keys = "";

  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly world: string,
  ) {
    super({});
  }

  /** Those that are watched and exist. */
  get all(): Readonly<Record<string, Chunk>> {
    return this.tree;
  }

  /** Watches the chunks around a position. It costs nothing while they stay the same. */
  around(position: Position, { radius, size }: { radius: number; size: number }): void {
    // The square is a chunk wider at some positions, and must not fail only there.
    if (Math.ceil((2 * radius) / size + 1) ** 2 > MOST_CHUNKS) {
      throw new TenureError(
        "too_large",
        `a radius of ${radius} can cover over ${MOST_CHUNKS} chunks; use at most ${3.5 * size}`,
      );
    }
    this.watch(chunkKeysAround(position, radius, size));
  }

  /** Watches these chunks in place of those before. */
  watch(keys: readonly string[]): void {
    if (this.closedBy) throw this.closedBy;
    if (keys.length > MOST_CHUNKS) {
      throw new TenureError(
        "too_large",
        `one mirror takes ${MOST_CHUNKS} chunks, not ${keys.length}`,
      );
    }
    const fields = { world: this.world, keys: [...keys].sort() };
    if (this.#steps && fields.keys.join(" ") === this.#keys) return;
    this.#keys = fields.keys.join(" ");
    if (this.#steps) return this.#steps.restart(fields);
    this.#steps = new Steps(this.connection, "world.subscribe_chunks", fields, {
      step: ({ view }) => this.show((view as { chunks: Record<string, Chunk> }).chunks),
      ended: (cause) => this.end(cause),
    });
  }

  close(): void {
    this.#steps?.close();
    this.end(new TenureError("closed", "these chunks are no longer watched"));
  }
}
