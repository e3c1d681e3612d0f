// A world's time as this device estimates it, from the quickest of its recent round trips.
import type { Connection } from "../connection/connection.js";
import { read } from "../connection/pending.js";

const SAMPLES = 8;
const SAMPLE_INTERVAL = 2000;
/** The first samples come quickly. */
const FIRST_INTERVAL = 100;
/** A smaller error is mended by running this much faster or slower, and a larger one at once. */
const LARGEST_SLEW = 250;
const SLEW_RATE = 0.05;

export class WorldClock {
  /** The quickest recent round trip to the world, in milliseconds. */
  rtt = 0;
  /** The node that held the world at the last sample. */
  node = "";

  #samples: { rtt: number; offset: number }[] = [];
  #offset = 0;
  #target = 0;
  #readAt = 0;
  #started: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly world: string,
  ) {}

  /** In the milliseconds of `world:now()` and of a match's `deadline`. */
  now(): number {
    const local = performance.now();
    const error = this.#target - this.#offset;
    const most = Math.abs(error) > LARGEST_SLEW ? Infinity : (local - this.#readAt) * SLEW_RATE;
    this.#offset += Math.max(-most, Math.min(most, error));
    this.#readAt = local;
    return local + this.#offset;
  }

  /** @internal */
  start(): Promise<void> {
    return (this.#started ??= this.#sample().then(
      () => this.#plan(),
      (cause: unknown) => {
        this.#started = undefined;
        throw cause;
      },
    ));
  }

  /** @internal */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #plan(): void {
    if (this.#closed) return;
    const again = () => this.#plan();
    const wait = this.#samples.length < SAMPLES / 2 ? FIRST_INTERVAL : SAMPLE_INTERVAL;
    this.#timer = setTimeout(() => void this.#sample().then(again, again), wait);
  }

  async #sample(): Promise<void> {
    const sent = performance.now();
    const { now, node } = await read<{ now: number; node: string }>(
      this.connection,
      "world.clock",
      {
        world: this.world,
      },
    );
    this.node = node;
    const rtt = performance.now() - sent;
    const sample = { rtt, offset: now - (sent + rtt / 2) };
    // Samples that this one contradicts are of a former owner's clock, or from before a sleep.
    const agree = this.#samples.filter(
      (old) => Math.abs(old.offset - sample.offset) <= (old.rtt + rtt) / 2 + 5,
    );
    this.#samples = [...agree, sample].slice(-SAMPLES);
    const best = this.#samples.reduce((a, b) => (b.rtt <= a.rtt ? b : a));
    this.rtt = best.rtt;
    this.#target = best.offset;
  }
}
