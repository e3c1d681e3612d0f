// All worlds, private and closed ones too, a page at a time.
import { atLeast, Poll } from "../data/poll.js";
import type { Games, WorldRow, WorldsPage as Listing } from "../data/replies.js";
import { linkTo, remember, type Context, type Page } from "../route.js";
import { Fragment, h, type Child } from "../ui/dom.js";
import { ago, count, date, whole } from "../ui/format.js";
import { Badge, Button, Empty, Heading, Loading, Problem } from "../ui/parts.js";
import { Search, Select, Table, type Tone } from "../ui/parts.js";
import { NodeName } from "./shard.js";

const PAGE_SIZE = 50;
/** A reply to a search may be short, so up to this many fill one page. */
const MOST_REQUESTS = 10;
const TYPING_PAUSE = 200;

export function WorldStatus({ status }: { status: string }) {
  const tones: Record<string, Tone> = { running: "good", open: "info", corrupt: "bad" };
  return <Badge tone={tones[status]}>{status}</Badge>;
}

function Row({ context, row }: { context: Context; row: WorldRow }) {
  return (
    <tr>
      <td class="wide">
        <a class="mono" href={linkTo("world", { id: row.world })}>
          {row.world}
        </a>
        <bdi class="muted">{row.label}</bdi>
      </td>
      <td>{row.game}</td>
      <td>
        <WorldStatus status={row.status} /> {row.visibility === "private" && <Badge>private</Badge>}
      </td>
      <td>
        {whole(row.member_count)} <span class="muted">/ {whole(row.slots)}</span>
      </td>
      <td>{whole(row.seq)}</td>
      <td>
        <NodeName context={context} name={row.owner} />
        <span class="muted">shard {row.shard}</span>
      </td>
      <td class="muted" title={date(row.updated_at)}>
        {ago(row.updated_at)}
      </td>
    </tr>
  );
}

export class WorldsPage implements Page {
  readonly title = "Worlds";
  readonly #games: Poll<Games>;
  #search: string;
  #game: string;
  /** The `after` of each page but the first, up to the one that is shown. */
  #cursors: string[];
  #listing: Poll<Listing>;
  /** It stays until the next has come. */
  #shown: Listing | undefined;
  #typing: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly context: Context,
    query: URLSearchParams,
  ) {
    this.#search = query.get("search") ?? "";
    this.#game = query.get("game") ?? "";
    this.#cursors = query.getAll("after");
    this.#games = new Poll(() => context.session.call("admin.games"), atLeast(30_000));
    this.#listing = this.#list();
  }

  leave(): void {
    clearTimeout(this.#typing);
    this.#games.stop();
    this.#listing.stop();
  }

  #list(): Poll<Listing> {
    const filters = { search: this.#search.trim() || undefined, game: this.#game || undefined };
    const start = this.#cursors.at(-1);
    const read = async () => {
      const page: Listing = { worlds: [], next: start };
      for (let requests = 0; requests < MOST_REQUESTS; requests++) {
        const fields = { ...filters, after: page.next, limit: PAGE_SIZE - page.worlds.length };
        const { worlds, next } = await this.context.session.call<Listing>("admin.worlds", fields);
        page.worlds.push(...worlds);
        page.next = next;
        if (next === undefined || page.worlds.length === PAGE_SIZE) break;
      }
      return page;
    };
    // A search may read every world, so it is repeated seldom.
    return new Poll(read, atLeast(this.#search || this.#game ? 15_000 : 3000));
  }

  #turnTo(cursors: string[]): void {
    clearTimeout(this.#typing);
    this.#cursors = cursors;
    this.#listing.stop();
    this.#listing = this.#list();
    remember("worlds", { search: this.#search, game: this.#game, after: cursors });
  }

  #type(search: string): void {
    this.#search = search;
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#turnTo([]), TYPING_PAUSE);
  }

  #nothing({ next }: Listing): Child {
    if (next !== undefined) {
      return (
        <Empty icon="search" title="No match so far">
          There are more worlds to look through. Go to the next page to search on.
        </Empty>
      );
    }
    if (this.#search.trim() || this.#game || this.#cursors.length > 0) {
      return (
        <Empty
          icon="search"
          title={`No ${this.#cursors.length > 0 ? "further " : ""}world matches`}
        >
          The search looks in ids and labels.
        </Empty>
      );
    }
    return (
      <Empty icon="worlds" title="No worlds yet">
        A world is made when a player joins a game. Make one in the{" "}
        <a href={linkTo("playground")}>playground</a>.
      </Empty>
    );
  }

  #table(listing: Listing): Child {
    const cursors = this.#cursors;
    const next = this.#listing.value?.next;
    return (
      <section class="card" aria-label="Worlds" aria-busy={listing !== this.#listing.value}>
        {listing.worlds.length === 0 ? (
          this.#nothing(listing)
        ) : (
          <Table columns={["World", "Game", "Status", "Members", "Step", "Owner", "Updated"]}>
            {listing.worlds.map((row) => (
              <Row key={row.world} context={this.context} row={row} />
            ))}
          </Table>
        )}
        <footer>
          <span role="status">
            Page {cursors.length + 1} · {count(listing.worlds.length, "world")}
          </span>
          <div class="row">
            <Button
              disabled={cursors.length === 0}
              onclick={() => this.#turnTo(cursors.slice(0, -1))}
            >
              Previous
            </Button>
            <Button
              disabled={!listing.next}
              onclick={() => next && this.#turnTo([...cursors, next])}
            >
              Next
            </Button>
          </div>
        </footer>
      </section>
    );
  }

  view(): Child {
    const { value, error } = this.#listing;
    this.#shown = value ?? this.#shown;
    const games = new Set([this.#game, ...(this.#games.value?.games.map(({ id }) => id) ?? [])]);
    games.delete("");
    return (
      <>
        <Heading title="Worlds" note="Every stored world, in the order of their ids">
          <Search
            label="Search ids and labels"
            value={this.#search}
            set={(text) => this.#type(text)}
          />
          <Select
            aria-label="Game"
            options={[["", "All games"], ...[...games].sort()]}
            value={this.#game}
            set={(game) => {
              this.#game = game;
              this.#turnTo([]);
            }}
          />
        </Heading>
        <Problem error={error} title="The worlds cannot be listed." />
        {this.#shown ? this.#table(this.#shown) : !error && <Loading>Listing the worlds…</Loading>}
      </>
    );
  }
}
