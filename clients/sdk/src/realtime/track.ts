// Interpolation between the states in which something has been seen.
import { child, isMap, put, type Fields } from "../state/value.js";

/** Turns the short way round, in radians. */
function blendAngle(from: number, to: number, share: number): number {
  return from + Math.atan2(Math.sin(to - from), Math.cos(to - from)) * share;
}

/**
 * The state `share` of the way from one to the other. Numbers are blended at any depth, as angles
 * under the keys in `angles`. All else, and what is only in one of the two, is as in `from`.
 */
export function blend<T>(from: T, to: T, share: number, angles: readonly string[] = []): T {
  const mix = (a: unknown, b: unknown, key: string): unknown => {
    if (a === b) return a;
    if (typeof a === "number" && typeof b === "number") {
      return angles.includes(key) ? blendAngle(a, b, share) : a + (b - a) * share;
    }
    if (Array.isArray(a) && Array.isArray(b)) return a.map((item, at) => mix(item, b[at], key));
    if (!isMap(a) || !isMap(b)) return a;
    const map: Fields = {};
    for (const [name, item] of Object.entries(a)) put(map, name, mix(item, child(b, name), name));
    return map;
  };
  return mix(from, to, "") as T;
}

const MOST_SAMPLES = 128;

export class Track<T> {
  readonly #samples: { time: number; state: T }[] = [];

  /**
   * After a rest, a change is taken to have started at most `longestMove` ago. A time that is not
   * later than those before replaces them.
   */
  add(time: number, state: T, longestMove = Infinity): void {
    const samples = this.#samples;
    while ((samples.at(-1)?.time ?? -Infinity) >= time) samples.pop();
    const last = samples.at(-1);
    if (last && time - last.time > longestMove)
      samples.push({ time: time - longestMove, state: last.state });
    samples.push({ time, state });
    samples.splice(0, Math.max(0, samples.length - MOST_SAMPLES));
  }

  /** Before the first sample and after the last, it stands still. */
  at(time: number, angles?: readonly string[]): T | undefined {
    const next = this.#samples.findIndex((sample) => sample.time > time);
    const [from, to] = [this.#samples[next - 1], this.#samples.at(next)];
    if (!from || !to) return to?.state;
    return blend(from.state, to.state, (time - from.time) / (to.time - from.time), angles);
  }
}
