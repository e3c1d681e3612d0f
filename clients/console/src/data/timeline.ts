// One world at one step of its history, or at its newest as that moves on.
import { changesOf, chunksOf, pathsOf, type ChangeList } from "./changes.js";
import { isBranch, keysOf, type Branch } from "./json.js";
import { atLeast, Poll } from "./poll.js";
import type { HistoryPage, Replay, Step } from "./replies.js";
import { hasCode, type Session } from "./session.js";

const LISTED_STEPS = 50;
/** The pages, of up to 4,096 steps each, that one look for a user's steps reads. */
const MOST_SEARCHED_PAGES = 8;
const MOST_NAMED_CHUNKS = 64;
const FIRST_PARTS = ["state", "players", "chunks", "members", "public"];

function hasEntries(part: unknown): boolean {
  return isBranch(part) && keysOf(part).length > 0;
}

export interface Frame {
  replay: Replay;
  /** The parts of the world that are in use, the game's first. */
  tree: Branch;
  changes: ChangeList;
  changedPaths: Set<string>;
  chunksAfter: string | undefined;
  lacksChunks: boolean;
}

export interface Head {
  first: number;
  last: number;
  /** The newest step that has been read, for the meta. */
  now: Replay;
}

export interface StepList {
  user: string;
  from: number;
  steps: Step[];
  next: number | undefined;
}

/** The retained step that is closest to this one. */
export function nearest(seq: number, { first, last }: Omit<Head, "now">): number {
  return seq < last ? Math.max(seq, first) : last;
}

export class Timeline {
  readonly head: Poll<Head>;
  /** None while the chosen step is not retained. */
  frame: Frame | undefined;
  /** That step. It is not a number if a link has something else in its place. */
  missing: number | undefined;
  list: StepList | undefined;
  /** The chunk after which each page of chunks starts, but the first. The last is shown. */
  chunkPages: string[] = [];
  /** Only this user's steps are listed, from that step on. */
  filter = { user: "", from: 0 };

  /** While `chosen` is undefined, the newest step is shown. */
  constructor(
    private readonly session: Session,
    readonly world: string,
    public chosen: number | undefined,
  ) {
    this.head = new Poll((before) => this.#read(before), atLeast(1000));
  }

  /** However fast this is called, only the last choice is read after the one in hand. */
  choose(seq: number | undefined): void {
    this.chosen = seq;
    this.head.refresh();
  }

  async #read(before: Head | undefined): Promise<Head> {
    const { first, last } = await this.#history({ from: Number.MAX_SAFE_INTEGER });
    const seq = this.chosen ?? last;
    const chunksAfter = this.chunkPages.at(-1);
    const isShown = this.frame?.replay.seq === seq && this.frame.chunksAfter === chunksAfter;
    const isRetained = first <= seq && seq <= last;
    const read = () => (isRetained ? this.#frame(seq, first, chunksAfter) : undefined);
    const [frame, list] = await Promise.all([
      isShown ? this.frame : read(),
      this.#list(nearest(seq, { first, last }), last, last !== before?.last),
    ]);
    const known = [frame?.replay, before?.now].find((each) => each?.seq === last);
    const now = known ?? (await this.#replay({ to: last, chunks: [] }));
    [this.frame, this.list, this.missing] = [frame, list, frame ? undefined : seq];
    return { first, last, now };
  }

  async #frame(to: number, first: number, chunksAfter: string | undefined): Promise<Frame> {
    const whole = await this.#replay({ to, chunks_after: chunksAfter }).catch((error: unknown) => {
      if (!hasCode(error, "not_retained")) throw error;
    });
    const replay = whole ?? (await this.#replay({ to, chunks: [] }));
    const { patch } = replay.step;
    const chunks = chunksOf(patch).slice(0, MOST_NAMED_CHUNKS);
    // The step is worth showing without its old values.
    const before =
      to > first ? await this.#replay({ to: to - 1, chunks }).catch(() => undefined) : undefined;
    const parts = [...new Set([...FIRST_PARTS, ...Object.keys(replay)])].filter(
      (name) => name === "state" || (name !== "step" && hasEntries(replay[name])),
    );
    return {
      replay,
      tree: Object.fromEntries(parts.map((name) => [name, replay[name]])),
      changes: changesOf(patch, before),
      changedPaths: pathsOf(patch),
      chunksAfter,
      lacksChunks: !whole,
    };
  }

  async #list(seq: number, last: number, hasGrown: boolean): Promise<StepList> {
    const { list } = this;
    const { user } = this.filter;
    const isStale = hasGrown && list?.next === undefined;
    if (user === "") {
      if (list?.user === "" && !isStale && list.steps.some((step) => step.seq === seq)) return list;
      const from = Math.max(0, Math.min(seq - LISTED_STEPS / 2, last + 1 - LISTED_STEPS));
      const { steps, next } = await this.#history({ from, limit: LISTED_STEPS });
      // The world may have gone past the end of the slider meanwhile.
      return { user, from, steps: steps.filter((step) => step.seq <= last), next };
    }
    const { from } = this.filter;
    if (list?.user === user && list.from === from && !isStale) return list;
    const found: StepList = { user, from, steps: [], next: from };
    for (let pages = 0; pages < MOST_SEARCHED_PAGES && found.next !== undefined; pages++) {
      const limit = LISTED_STEPS - found.steps.length;
      if (limit === 0) break;
      const { steps, next } = await this.#history({ from: found.next, limit, user });
      found.steps.push(...steps);
      found.next = next;
    }
    return found;
  }

  #history(fields: object): Promise<HistoryPage> {
    return this.session.download("admin.history", { ...fields, world: this.world });
  }

  #replay(fields: object): Promise<Replay> {
    return this.session.download("admin.replay", { ...fields, world: this.world });
  }
}
