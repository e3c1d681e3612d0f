// Who is in a world and where, and this player's own place among them.
import type { Connection } from "../connection/connection.js";
import { Emitter } from "../emitter.js";
import { asTenureError, mayPass, TenureError } from "../errors.js";
import type { Link, Outcome, Push } from "../connection/link.js";
import { randomId } from "../options.js";
import { SteppedPose, unpackMoves, type PackedMove } from "./packed-moves.js";
import { read } from "../connection/pending.js";
import { POSE_PARTS, PoseGate, type GateOptions, type Move, type Pose } from "./pose-gate.js";
import { Opening, Subscription } from "../connection/subscription.js";
import { Track } from "./track.js";
import { sendable } from "../state/value.js";

export interface Looks {
  label?: string;
  appearance?: Record<string, boolean | number | string>;
  kind?: string;
}

export interface PresenceRow extends Looks {
  user: string;
  pose: Pose;
  session?: string;
}

export interface Resident {
  id: string;
  owner?: string;
  pose: Pose;
  label?: string;
  dormant: boolean;
}

export interface PresenceOptions extends Looks, GateOptions {
  /** Sees the others without being seen. */
  watchOnly?: boolean;
  /** Gets moves exactly, and not to the nearest 1/1024, for several times the bytes. */
  exact?: boolean;
}

export interface PresenceEvents {
  enter: [row: PresenceRow];
  /** The row has moved, or changed its looks. */
  update: [row: PresenceRow];
  leave: [row: PresenceRow];
  /** The server has put this player elsewhere than asked, as it does with a move that is too fast. */
  corrected: [pose: Pose];
  /** The user has entered from a newer tab or device, so this one sends no moves. It still sees. */
  displaced: [];
  /** The newer ones have gone, and the user is seen here again. */
  restored: [];
  closed: [cause: TenureError];
}

interface Frame {
  left?: number[];
  rows?: (PresenceRow & { id: number })[];
  moved?: [
    id: number,
    x: number,
    y: number,
    z: number,
    rotation_y: number,
    rotation_pitch: number,
  ][];
  packed?: Uint8Array;
}

const ANGLES = ["rotation_y", "rotation_pitch"];

export class Presence extends Emitter<PresenceEvents> {
  /** This player's pose as the server last took it: at first, where the game spawned them. */
  pose: Pose | undefined;
  /** Whether a newer tab or device has this one's place. */
  displaced = false;

  readonly #session = randomId();
  readonly #gate: PoseGate;
  readonly #opening: Opening;
  readonly #subscription: Subscription;
  readonly #rows = new Map<string, PresenceRow>();
  readonly #tracks = new Map<string, Track<Pose>>();
  readonly #byId = new Map<number, { user: string; stepped: SteppedPose }>();
  #sending: boolean;
  #closed = false;
  #wanted: Move | undefined;
  #looks: Looks;
  /** The next sync is due soon, and carries the looks. */
  #hasNews = true;
  /** The link on which the subscription stands, which tells the lane that this session is there. */
  #link: Link | undefined;
  #inFlight = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #tick = 50;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly world: string,
    options: PresenceOptions,
  ) {
    super();
    const { label, appearance, kind } = options;
    this.#looks = sendable({ label, appearance, kind }, connection.settings.nesting);
    this.#gate = new PoseGate(options);
    this.#sending = !options.watchOnly;
    const packed = !options.exact;
    const session = this.#sending ? this.#session : undefined;
    this.#subscription = new Subscription(connection, "presence.subscribe", {
      request: () => ({ world, packed, session }),
      accepted: (result) => (this.#tick = (result as { tick: number }).tick),
      push: (push) => this.#receive(push),
      ended: (cause) => this.#end(cause),
    });
    this.#opening = new Opening(connection, "presence.sync");
  }

  /** @internal */
  opened(): Promise<this> {
    return this.#opening.of(this);
  }

  /** Everyone in range by user, this player too, at the last pose that came. */
  get rows(): ReadonlyMap<string, PresenceRow> {
    return this.#rows;
  }

  /** Says where the player is. Call it as often as you like: only what matters is sent. */
  move(pose: Move): void {
    const given = POSE_PARTS.filter((part) => pose[part] !== undefined);
    const parts = Object.fromEntries(given.map((part) => [part, pose[part]]));
    this.#wanted = { ...this.#wanted, ...(sendable(parts, 1) as Move) };
    this.#plan();
  }

  setLooks(looks: Looks): void {
    const { label, appearance, kind } = { ...this.#looks, ...looks };
    const next = sendable({ label, appearance, kind }, this.connection.settings.nesting);
    this.#hasNews ||= JSON.stringify(next) !== JSON.stringify(this.#looks);
    this.#looks = next;
    this.#plan();
  }

  /** Where to draw a user now: between the last poses, and so about one interval behind. */
  poseOf(user: string, now = performance.now()): Pose | undefined {
    return this.#tracks.get(user)?.at(now - this.#delay, ANGLES);
  }

  async residents(): Promise<Resident[]> {
    const fields = { world: this.world };
    return (await read<{ residents: Resident[] }>(this.connection, "presence.residents", fields))
      .residents;
  }

  /** Closes, and takes this player's row out at once. */
  async leave(): Promise<void> {
    this.close();
    await read(this.connection, "presence.leave", { world: this.world, session: this.#session });
  }

  /** Stops sending and seeing. The row goes when it is stale, or at once if another tab takes over. */
  close(): void {
    this.#end(new TenureError("closed", "this presence is closed"));
  }

  get #delay(): number {
    return this.#gate.minInterval + 2 * this.#tick;
  }

  #end(cause: TenureError): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#sending = false;
    clearTimeout(this.#timer);
    this.#subscription.close();
    this.#opening.reject(cause);
    this.emit("closed", cause);
  }

  #plan(): void {
    clearTimeout(this.#timer);
    const link = this.#link;
    if (!this.#sending || this.#inFlight || !link || link !== this.connection.link) return;
    const now = performance.now();
    const pose = this.displaced ? undefined : this.#wanted;
    const wait = this.#gate.dueAt(pose, this.#hasNews) - now;
    if (wait > 0) return void (this.#timer = setTimeout(() => this.#plan(), wait));
    const fields = {
      world: this.world,
      session: this.#session,
      claim: this.pose === undefined,
      pose,
      ...(this.#hasNews && this.#looks),
    };
    this.#gate.sent(pose, now);
    this.#hasNews = false;
    this.#inFlight = true;
    link.request("presence.sync", fields, (outcome) => {
      this.#inFlight = false;
      if (this.#sending) this.#synced(pose, outcome);
      this.#plan();
    });
  }

  #synced(asked: Move | undefined, outcome: Outcome): void {
    if (outcome.error) {
      if (mayPass(outcome.error)) this.#hasNews = true;
      else if (this.pose && outcome.error.code !== "not_member")
        this.connection.report(outcome.error);
      else this.#end(outcome.error);
      return;
    }
    const { pose, displaced } = outcome.result as { pose: Pose; displaced: boolean };
    this.pose = pose;
    this.#opening.resolve();
    if (displaced !== this.displaced) {
      this.displaced = displaced;
      this.emit(displaced ? "displaced" : "restored");
    }
    if (!displaced && asked && this.#gate.differs(asked, pose)) this.emit("corrected", pose);
  }

  // Frames and replies can cross, so a frame only prompts a sync, and its reply decides.
  #notice(row: PresenceRow): void {
    if (row.user !== this.connection.user) return;
    this.#hasNews ||= (row.session === this.#session) === this.displaced;
  }

  #receive(push: Push): void {
    const { left = [], rows = [], moved = [], packed } = push as Frame;
    let moves: PackedMove[];
    try {
      moves = packed ? unpackMoves(packed) : [];
    } catch (cause) {
      // Later moves build on these, so only a snapshot can mend it.
      this.#subscription.renew();
      return this.connection.report(asTenureError(cause, "internal", "a frame cannot be read"));
    }
    const isSnapshot = push.event === "snapshot";
    const gone = new Set(
      isSnapshot ? this.#rows.keys() : left.map((id) => this.#byId.get(id)?.user ?? ""),
    );
    for (const id of isSnapshot ? [...this.#byId.keys()] : left) this.#byId.delete(id);
    for (const { id, ...row } of rows) {
      this.#byId.set(id, { user: row.user, stepped: new SteppedPose(row.pose) });
      gone.delete(row.user);
      this.#notice(row);
      this.#set(row);
    }
    for (const [id, x, y, z, rotation_y, rotation_pitch] of moved) {
      const row = this.#rows.get(this.#byId.get(id)?.user ?? "");
      if (row) this.#set({ ...row, pose: { x, y, z, rotation_y, rotation_pitch } });
    }
    for (const { id, by } of moves) {
      const known = this.#byId.get(id);
      const row = known && this.#rows.get(known.user);
      if (row) this.#set({ ...row, pose: known.stepped.move(by) });
    }
    for (const user of gone) {
      const row = this.#rows.get(user);
      this.#rows.delete(user);
      this.#tracks.delete(user);
      this.#hasNews ||= user === this.connection.user;
      if (row) this.emit("leave", row);
    }
    if (isSnapshot) {
      // A new owner may have an older pose, or have dropped the row.
      this.#hasNews = true;
      this.#link = this.connection.link;
      if (!this.#sending) this.#opening.resolve();
    }
    this.#plan();
  }

  #set(row: PresenceRow): void {
    const known = this.#tracks.get(row.user);
    const track = known ?? new Track<Pose>();
    track.add(performance.now(), row.pose, this.#delay);
    this.#tracks.set(row.user, track);
    this.#rows.set(row.user, row);
    this.emit(known ? "update" : "enter", row);
  }
}
