// Plays as any users, side by side, with no client of the game's own.
import { float } from "@tenure/client";
import { parseJson } from "../data/json.js";
import { atLeast, Poll } from "../data/poll.js";
import type { GameInfo, Games } from "../data/replies.js";
import { Seat, type Entry } from "../data/seat.js";
import type { Context, Page } from "../route.js";
import { Fragment, h, redraw, type Child } from "../ui/dom.js";
import { Button, Empty, explain, Field, Heading, Input } from "../ui/parts.js";
import { isInDoubt, Loading, Problem, Select } from "../ui/parts.js";
import { NoGames } from "./games.js";
import { SeatPanel } from "./seat-panel.js";

const USERS = ["ada", "bob", "cy", "dee", "eve", "fay", "gus", "hal"];
const MOST_SEATS = USERS.length;

function configOf(text: string): unknown {
  try {
    return text.trim() ? parseJson(text, float) : undefined;
  } catch (error) {
    throw new Error(`the config is not JSON: ${explain(error)}`);
  }
}

export class Playground implements Page {
  readonly title = "Playground";
  readonly #typed = { user: "ada", game: "", world: "", label: "", code: "", config: "" };
  #games: Poll<Games> | undefined;
  #panels: SeatPanel[] = [];
  #seatsTaken = 0;
  #isJoining = false;
  #isClosed = false;
  #error: unknown;

  constructor(private readonly context: Context) {}

  enter(query: URLSearchParams): this {
    const game = query.get("game");
    if (game !== null) Object.assign(this.#typed, { game, world: query.get("world") ?? "" });
    this.#error = undefined;
    this.#games = new Poll(() => this.context.session.call("admin.games"), atLeast(2000));
    return this;
  }

  leave(): void {
    this.#games?.stop();
  }

  close(): void {
    this.#isClosed = true;
    for (const { seat } of this.#panels) seat.client.close();
  }

  #entry(how: Entry["how"], game: string): Entry {
    const { user, world, label, code, config } = this.#typed;
    const inWorld = this.#panels
      .map(({ seat }) => seat)
      .filter((seat) => seat.world.id === world && !seat.world.closedBy);
    if (this.#panels.length === MOST_SEATS) {
      throw new Error(`the playground holds ${MOST_SEATS} players; disconnect one first`);
    }
    if (user === "") throw new Error("give a user id");
    const options = {
      // The id that is left in the form from the last player cannot be that of a new world.
      world: how === "create" && inWorld.length > 0 ? undefined : world || undefined,
      label: label || undefined,
      join_code: code || undefined,
      visibility: code ? ("private" as const) : undefined,
      config: configOf(config),
    };
    if (how === "join" && inWorld.some((seat) => seat.user === user)) {
      throw new Error("that user is already in this world; give another id");
    }
    return { user, game, how, options };
  }

  async #take(how: Entry["how"], game: string): Promise<void> {
    if (this.#isJoining) return;
    this.#isJoining = true;
    this.#error = undefined;
    try {
      const seat = await Seat.take(this.context.session, this.#entry(how, game));
      if (this.#isClosed) return seat.client.close();
      const panel: SeatPanel = new SeatPanel(seat, this.#seatsTaken++, () => {
        seat.client.close();
        this.#panels = this.#panels.filter((other) => other !== panel);
      });
      this.#panels.push(panel);
      // One more click then puts a second player beside the first.
      const isFree = (user: string) => this.#panels.every((other) => other.seat.user !== user);
      Object.assign(this.#typed, { user: USERS.find(isFree) ?? "", world: seat.world.id });
    } catch (error) {
      this.#error = error;
    }
    this.#isJoining = false;
    redraw();
  }

  #form(games: GameInfo[]): Child {
    const typed = this.#typed;
    const ids = games.map(({ id }) => id);
    const game = ids.includes(typed.game) ? typed.game : (ids[0] ?? "");
    const bound = (name: keyof typeof typed) => ({
      value: typed[name],
      set: (text: string) => (typed[name] = text),
    });
    return (
      <form
        class="card entry"
        aria-label="Add a player"
        onsubmit={() => void this.#take("join", game)}
      >
        <div class="fields">
          <Field label="User">
            <Input {...bound("user")} />
          </Field>
          <Field label="Game">
            <Select
              options={ids}
              value={game}
              set={(id) => Object.assign(typed, { game: id, world: "" })}
            />
          </Field>
          <Field label="World">
            <Input placeholder="any with room" {...bound("world")} />
          </Field>
          <div class="row" aria-busy={this.#isJoining}>
            <button class="button primary">Join</button>
            <Button onclick={() => void this.#take("create", game)}>Create and join</Button>
          </div>
        </div>
        <details>
          <summary>More options</summary>
          <div class="fields">
            <Field label="Label">
              <Input {...bound("label")} />
            </Field>
            <Field label="Join code" hint="makes a new world private">
              <Input {...bound("code")} />
            </Field>
            <Field label="Config" hint="JSON, for a new world">
              <Input {...bound("config")} />
            </Field>
          </div>
        </details>
        <Problem
          error={this.#error}
          title={
            isInDoubt(this.#error)
              ? "The player may or may not be in:"
              : "The player did not get in:"
          }
        />
      </form>
    );
  }

  view(): Child {
    const games = this.#games?.value?.games;
    const error = this.#games?.error;
    const commandsOf = (game: string) => games?.find(({ id }) => id === game)?.commands;
    return (
      <>
        <Heading
          title="Playground"
          note="Play as any user. What you do here is real, and is stored."
        />
        <Problem error={error} title="The games cannot be listed." />
        {games?.length ? (
          this.#form(games)
        ) : games ? (
          <NoGames />
        ) : (
          !error && <Loading>Listing the games…</Loading>
        )}
        {!!games?.length && this.#panels.length === 0 && (
          <Empty icon="playground" title="Nobody is playing yet">
            Join a world to send commands and watch that user's view. Join again as another user to
            see both sides.
          </Empty>
        )}
        <div class="seats">
          {this.#panels.map((panel) => panel.view(commandsOf(panel.seat.game)))}
        </div>
      </>
    );
  }
}
