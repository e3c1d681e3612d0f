// The order in which one client's calls go out. The server keeps the order of a socket only within
// one actor, and a call can take several requests or be sent again. So a call waits until those
// before it that it could overtake have settled.
import type { Fields } from "../state/value.js";

/** They decide, or depend on, which worlds the user is in. Any of those can affect any other. */
const OF_SEATS = /^(world\.(join|leave)|lobby\.quick_match|(queue|profile)\.\w+)$/;
const READS =
  /\.(get|list|meta|chunks|query|history|replay|inspect|export|residents|browse|new_code|top|rank|stats|sessions|failures|subscribe\w*)$/;
/** They measure, and must work while the calls about their world or node do not. */
const UNORDERED = /^(world\.clock|admin\.(locate|metrics))$/;
/** The actors beside a world's own, and its shard. */
const PARTS = /^(chat|feed|presence|relay|leaderboard|admin\.move)/;

interface Concern {
  kind: "seat" | "read" | "write";
  world: unknown;
  actor: string;
  /** Keeps the order of its own writes. */
  stream: object | undefined;
}

function concernOf(op: string, fields: Fields, stream?: object): Concern | undefined {
  const { world, game, user, node, channel, action } = fields;
  const subject = world ?? game ?? user ?? node;
  if (UNORDERED.test(op) || (subject === undefined && op !== "sessions.list")) return undefined;
  // A relay message changes nothing that a later call could see.
  const reads = READS.test(op) || op === "relay.send";
  const kind = OF_SEATS.test(op) ? "seat" : reads ? "read" : "write";
  const names = [subject, PARTS.exec(op)?.[0], channel ?? action];
  const actor = names.filter((name) => typeof name === "string").join("\n");
  return { kind, world, actor, stream };
}

function mustFollow(later: Concern, earlier: Concern): boolean {
  if (later.kind === "seat") return true;
  if (earlier.kind === "seat") return later.world === undefined || later.world === earlier.world;
  const sharesStream = later.stream !== undefined && later.stream === earlier.stream;
  return !sharesStream && earlier.kind === "write" && later.actor === earlier.actor;
}

export interface Turn {
  readonly isDue: boolean;
  /** Calls `start` now, or once the turn is due. It replaces any `start` that is waiting. */
  whenDue(start: () => void): void;
  /** The call has settled or been given up, whether or not it was due. */
  end(): void;
}

const AT_ONCE: Turn = { isDue: true, whenDue: (start) => start(), end: () => undefined };

class Place implements Turn {
  /** The latest of those that it must follow. */
  #behind: Place | undefined;
  #isFollowed = false;
  #start: (() => void) | undefined;

  constructor(
    private readonly line: Set<Place>,
    private readonly concern: Concern,
  ) {
    line.add(this);
    this.#lookAhead();
  }

  get isDue(): boolean {
    return this.#behind === undefined;
  }

  whenDue(start: () => void): void {
    if (this.isDue) start();
    else this.#start = start;
  }

  end(): void {
    if (!this.line.delete(this) || !this.#isFollowed) return;
    for (const place of this.line) {
      if (place.#behind !== this) continue;
      place.#lookAhead();
      if (place.isDue) place.#start?.();
    }
  }

  #lookAhead(): void {
    this.#behind = undefined;
    for (const earlier of this.line) {
      if (earlier === this) break;
      if (mustFollow(this.concern, earlier.concern)) this.#behind = earlier;
    }
    if (this.#behind) this.#behind.#isFollowed = true;
  }
}

export class Turns {
  /** Of the unsettled calls, oldest first. */
  readonly #line = new Set<Place>();

  /** Take it in the same tick as the author's call. */
  take(op: string, fields: Fields, stream?: object): Turn {
    const concern = concernOf(op, fields, stream);
    return concern ? new Place(this.#line, concern) : AT_ONCE;
  }

  /** Holds a turn for a call of several requests, which is given it before it is due. */
  async hold<T>(op: string, fields: Fields, call: (turn: Turn) => Promise<T>): Promise<T> {
    const turn = this.take(op, fields);
    try {
      return await call(turn);
    } finally {
      turn.end();
    }
  }

  /** Starts a call when it is due. */
  run<T>(op: string, fields: Fields, call: () => Promise<T>): Promise<T> {
    return this.hold(op, fields, async (turn) => {
      if (!turn.isDue) await new Promise<void>((due) => turn.whenDue(due));
      return call();
    });
  }
}
