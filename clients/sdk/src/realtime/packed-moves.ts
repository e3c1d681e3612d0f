// Packed moves: poses as whole steps of 1/1024, and each move as the difference from the pose
// before. docs/services/presence.md has the format. Its numbers reach 2^52, too wide for bit
// operators.
import { TenureError } from "../errors.js";
import { POSE_PARTS, type Pose } from "./pose-gate.js";

const STEPS_IN_UNIT = 1024;
const MOST_STEPS = 2 ** 50;
const MASKS = 2 ** POSE_PARTS.length;

export interface PackedMove {
  id: number;
  /** In steps, for the parts that have changed. */
  by: Partial<Pose>;
}

/** Throws if the bytes end within a move. */
export function unpackMoves(bytes: Uint8Array): PackedMove[] {
  let at = 0;
  const varint = (): number => {
    for (let number = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      if (byte === undefined) throw new TenureError("internal", "a packed move is cut short");
      number += (byte % 128) * scale;
      if (byte < 128) return number;
    }
  };
  const moves: PackedMove[] = [];
  let id = -1;
  while (at < bytes.length) {
    const head = varint();
    const mask = head % MASKS;
    id += Math.floor(head / MASKS) + 1;
    const by: Partial<Pose> = {};
    for (const [bit, part] of POSE_PARTS.entries()) {
      if ((mask & (1 << bit)) === 0) continue;
      const zigzag = varint();
      by[part] = zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    moves.push({ id, by });
  }
  return moves;
}

function stepsOf(value: number): number {
  return Math.max(-MOST_STEPS, Math.min(Math.floor(value * STEPS_IN_UNIT + 0.5), MOST_STEPS));
}

/** Follows one row's pose from its last whole row. */
export class SteppedPose {
  // Never handed out: what a listener wrote to it would shift every later pose.
  readonly #pose: Pose;

  constructor(pose: Pose) {
    this.#pose = { ...pose };
  }

  /** Gives the new pose. A part that has never moved stays exact. */
  move(by: Partial<Pose>): Pose {
    for (const part of POSE_PARTS) {
      const steps = by[part];
      if (steps) this.#pose[part] = (stepsOf(this.#pose[part]) + steps) / STEPS_IN_UNIT;
    }
    return { ...this.#pose };
  }
}
