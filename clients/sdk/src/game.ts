// The types by which an author describes a game, and the shapes of what the server says of worlds.
import type { Value, ValueMap } from "./state/value.js";

/** Describe a game by an interface with any of these keys, or by `typeof game` of `defineGame`. */
export interface Game {
  state?: unknown;
  /** The state as a spectator sees it, if that differs. */
  spectated?: unknown;
  player?: unknown;
  chunk?: unknown;
  /** One frame of real-time input. */
  input?: unknown;
  /** One of `legal_moves`. */
  move?: unknown;
  /** What a new world takes. */
  config?: unknown;
  /** What a world finishes with. */
  result?: unknown;
  /** Each command as a function from its input to what it returns. */
  commands?: object;
  /** Each query, in the same way. */
  queries?: object;
  /** The data of each event. */
  events?: object;
  /** An entry of each feed. */
  feeds?: object;
  /** Where `defineGame` of `@tenure/game` puts the keys above. */
  "~client"?: object;
  "~server"?: object;
}

interface Undescribed {
  state: ValueMap;
  player: ValueMap;
  chunk: ValueMap;
  input: object;
  move: Value;
  config: unknown;
  result: Value;
  commands: Record<string, (input?: unknown) => Value>;
  queries: Record<string, (input?: unknown) => Value>;
  events: Record<string, Value>;
  feeds: Record<string, Value>;
}

type Described<G> = G extends { "~client": infer Parts }
  ? G extends { "~server": { config: infer Config; spectated: infer State } }
    ? Parts & { config: Config; spectated: State }
    : Parts
  : G;

export type Part<G extends Game, Key extends keyof Undescribed> =
  Described<G> extends Record<Key, infer Given> ? Given : Undescribed[Key];

/** A game as a spectator has it: the public view, with no player and no commands. */
export interface Spectated<G extends Game = Game> {
  state: Described<G> extends { spectated: infer State } ? State : Part<G, "state">;
  player: null;
  result: Part<G, "result">;
  commands: object;
  queries: Part<G, "queries"> & object;
  events: Part<G, "events"> & object;
  input: Part<G, "input">;
}

type InputOf<Call> = Call extends (...input: infer Input) => unknown ? Input : never;
type ValueOf<Call> = Call extends (...input: never) => infer Result ? Result : never;

export type CommandName<G extends Game> = keyof Part<G, "commands"> & string;
export type CommandInput<G extends Game, Name extends CommandName<G>> = InputOf<
  Part<G, "commands">[Name]
>;
export type CommandValue<G extends Game, Name extends CommandName<G>> = ValueOf<
  Part<G, "commands">[Name]
>;

export type QueryName<G extends Game> = keyof Part<G, "queries"> & string;
export type QueryInput<G extends Game, Name extends QueryName<G>> = InputOf<
  Part<G, "queries">[Name]
>;
export type QueryValue<G extends Game, Name extends QueryName<G>> = ValueOf<
  Part<G, "queries">[Name]
>;
/** A name with the input that goes with it. */
export type QueryCall<G extends Game, Name extends QueryName<G>> = {
  [Each in Name]: [name: Each, ...input: QueryInput<G, Each>];
}[Name];

export type GameEvents<G extends Game> = Part<G, "events"> & {
  "engine.started": Value;
  "engine.timeout": { user: string };
  "engine.eliminated": { user: string };
  "engine.finished": { result: Part<G, "result"> };
  /** Only to the user whom the rules have kicked, just before the world closes. */
  "engine.kicked": { reason: string };
};

export interface Match {
  phase: "lobby" | "active" | "ended";
  seats: string[];
  out: string[];
  turn: number;
  current?: string;
  awaiting: string[];
  /** In the world's time. */
  deadline?: number;
  paused: boolean;
}

export interface Round {
  opens_at: number;
  closes_at: number;
  books_close_at: number;
  phase: string;
  balances: Record<string, Record<string, number>>;
}

export interface Timestep {
  step_ms: number;
  sub_steps: number;
  patch_ms: number;
}

/** What one user sees of a world. The optional parts are there if the game uses them. */
export interface View<G extends Game = Game> {
  members: string[];
  state: Part<G, "state">;
  /** A spectator has none. */
  player: Part<G, "player">;
  legal_moves?: Part<G, "move">[];
  match?: Match;
  round?: Round;
  result?: Part<G, "result">;
  timestep?: Timestep;
  /** The members whose seats are held for them. */
  away?: Record<string, { since: number; expires_at?: number }>;
}

export interface NewWorld<G extends Game = Game> {
  config?: Part<G, "config">;
  visibility?: "public" | "private";
  join_code?: string;
  mode?: string;
  label?: string;
  tags?: readonly string[];
}

export interface Filters {
  mode?: string;
  tags?: readonly string[];
  label?: string;
  not_full?: boolean;
}

export interface Listing {
  world: string;
  status: "running" | "open" | "closed";
  mode?: string | null;
  label?: string | null;
  tags: string[];
  member_count: number;
  slots: number;
  /** In a lobby's entry, once its match has started or its round has closed. */
  locked?: true;
  created_at: number;
  updated_at: number;
}

export interface Meta extends Listing {
  game: string;
  visibility: "public" | "private";
  seq: number;
}
