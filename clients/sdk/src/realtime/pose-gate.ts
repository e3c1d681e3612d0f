// Decides when a pose is worth sending. It reads no clock.
export interface Pose {
  x: number;
  y: number;
  z: number;
  rotation_y: number;
  rotation_pitch: number;
}

/** The parts that are left out stay as they are. */
export type Move = Pick<Pose, "x" | "z"> & Partial<Pose>;

export interface GateOptions {
  /** The least time between two poses: 200 ms. */
  minInterval?: number;
  /** The most time between two syncs: 5,000 ms. Keep it at half of `presence.fresh_window`. */
  heartbeat?: number;
  /** A part of a pose must change by more than this to count: 0.01. */
  epsilon?: number;
}

export const POSE_PARTS = ["x", "y", "z", "rotation_y", "rotation_pitch"] as const;

export class PoseGate {
  readonly minInterval: number;
  readonly #heartbeat: number;
  readonly #epsilon: number;
  #sentAt = -Infinity;
  #sent: Move | undefined;

  constructor({ minInterval = 200, heartbeat = 5000, epsilon = 0.01 }: GateOptions) {
    this.minInterval = minInterval;
    this.#heartbeat = heartbeat;
    this.#epsilon = epsilon;
  }

  /** Whether a part that `pose` has is not where `other` has it. */
  differs(pose: Move, other: Move): boolean {
    return POSE_PARTS.some((part) => {
      const value = pose[part];
      return value !== undefined && Math.abs(value - (other[part] ?? Infinity)) > this.#epsilon;
    });
  }

  /** When the next sync is due, if the player is at `pose` and perhaps has other news. */
  dueAt(pose: Move | undefined, hasNews: boolean): number {
    if (pose && !this.#sent) return -Infinity;
    const changed = hasNews || (pose && this.#sent && this.differs(pose, this.#sent));
    return this.#sentAt + (changed ? Math.min(this.minInterval, this.#heartbeat) : this.#heartbeat);
  }

  sent(pose: Move | undefined, now: number): void {
    this.#sent = pose;
    this.#sentAt = now;
  }
}
