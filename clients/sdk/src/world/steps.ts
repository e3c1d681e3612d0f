// Follows a world's view or its chunks. A step's frames are held until its last has come, so that
// a new link can resume from a whole step with no gap and no repeat.
import type { Connection } from "../connection/connection.js";
import { asTenureError, type TenureError } from "../errors.js";
import { randomId } from "../options.js";
import { patched, reuse, type PatchOp } from "../state/patch.js";
import { Subscription } from "../connection/subscription.js";
import type { Fields } from "../state/value.js";

/** What the snapshots and patches of a real-time game carry besides. */
export interface Stamp {
  time?: number;
  tick?: number;
  consumed_seq?: number;
}

export interface EventFrame {
  event: "event";
  seq: number;
  name: string;
  data: unknown;
}

type StateFrame = Stamp & { seq: number } & (
    { event: "snapshot"; view: unknown } | { event: "patch"; base: number; ops: PatchOp[] }
  );

type Frame = (EventFrame | StateFrame) & { more?: boolean };

export interface Step {
  seq: number;
  view: unknown;
  events: EventFrame[];
  /** Its last snapshot or patch, if it has one. */
  state: StateFrame | undefined;
}

/** A game with `sessions` names the stay, and gives the token that resumes it. */
interface Accepted {
  session?: string;
  resume_token?: string;
}

export interface Follower {
  step(step: Step): void;
  /** The subscription has been made, for the first time or on a new link. */
  accepted?(result: Accepted): void;
  ended(cause: TenureError): void;
}

export class Steps {
  readonly #subscription: Subscription;
  #held: Frame[] = [];
  #seq: number | undefined;
  #view: unknown;
  #resumeToken: string | undefined;
  /** With these the seat can be taken back even if the reply with its token was lost. */
  readonly #instance = randomId();
  #attempts = 0;

  constructor(
    private readonly connection: Connection,
    op: string,
    private fields: Fields,
    private readonly follower: Follower,
  ) {
    this.#subscription = new Subscription(connection, op, {
      request: () => {
        this.#held = [];
        const request = { ...this.fields, since: this.#seq, resume_token: this.#resumeToken };
        if (op !== "world.subscribe") return request;
        return { ...request, instance: this.#instance, attempt: this.#attempts++ };
      },
      restored: () => (this.#seq = undefined),
      holdsSeat: () => this.#resumeToken !== undefined,
      accepted: (result) => {
        this.#resumeToken = (result as Accepted).resume_token;
        follower.accepted?.(result as Accepted);
      },
      push: (push) => this.#receive(push as unknown as Frame),
      ended: (cause) => follower.ended(cause),
    });
  }

  /** Starts again from a snapshot. */
  restart(fields = this.fields): void {
    this.fields = fields;
    this.#seq = undefined;
    this.#subscription.renew();
  }

  close(): void {
    this.#subscription.close();
  }

  #receive(last: Frame): void {
    // A newer server may push more kinds of frame.
    if (!["snapshot", "patch", "event"].includes(last.event)) return;
    this.#held.push(last);
    if (last.more) return;
    const step: Step = { seq: last.seq, view: this.#view, events: [], state: undefined };
    try {
      for (const frame of this.#held.splice(0)) this.#fold(frame, step);
    } catch (cause) {
      this.connection.report(
        asTenureError(cause, "internal", "a patch does not fit, so the mirror starts anew"),
      );
      return this.restart();
    }
    this.#seq = step.seq;
    this.#view = step.view;
    this.follower.step(step);
  }

  #fold(frame: Frame, step: Step): void {
    if (frame.event === "event") return void step.events.push(frame);
    if (frame.event === "snapshot") {
      step.view = reuse(step.view, frame.view);
    } else if (frame.base === this.#seq) {
      step.view = patched(step.view, frame.ops);
    } else {
      throw new Error(`it follows step ${frame.base}, not ${this.#seq}`);
    }
    step.state = frame;
  }
}
