// A slider through a world's steps: who did what, what that changed, and the state afterwards.
import type { Step } from "../data/replies.js";
import { nearest, type Frame, type Head, type StepList, type Timeline } from "../data/timeline.js";
import { remember } from "../route.js";
import { Fragment, h, type Child } from "../ui/dom.js";
import { clock, count, date, whole } from "../ui/format.js";
import { Button, Card, Empty, Search } from "../ui/parts.js";
import { Tree } from "../ui/tree.js";
import { Changes } from "./changes.js";

/** Browsers limit how often a page may change its URL, and a slider moves faster. */
const URL_PAUSE = 300;

function Who({ step }: { step: Step }) {
  return step.user === null ? (
    <span class="muted">server</span>
  ) : (
    <bdi class="user">{step.user}</bdi>
  );
}

export class History {
  readonly #tree = new Tree((path) => /^\/(state(\/[^/]*)?|players|chunks)$/.test(path));
  readonly #input = new Tree(() => false);
  readonly #changes = new Changes();
  #search = "";
  #scrolledTo: number | undefined;
  #urlTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly timeline: Timeline) {}

  leave(): void {
    clearTimeout(this.#urlTimer);
  }

  #choose(step: number | undefined): void {
    const { timeline } = this;
    timeline.choose(step);
    clearTimeout(this.#urlTimer);
    this.#urlTimer = setTimeout(() => remember("world", { id: timeline.world, step }), URL_PAUSE);
  }

  #filter(user: string, from: number): void {
    this.timeline.filter = { user, from };
    this.timeline.head.refresh();
  }

  #turnChunks(pages: string[]): void {
    this.timeline.chunkPages = pages;
    this.timeline.head.refresh();
  }

  #slider(head: Head): Child {
    const { first, last } = head;
    const { chosen } = this.timeline;
    const seq = chosen ?? last;
    const go = (step: number) => this.#choose(nearest(step, head));
    return (
      <section class="card slider" aria-label="History">
        <Button icon="left" label="Step back" onclick={() => go(seq - 1)} />
        <Button icon="right" label="Step forward" onclick={() => go(seq + 1)} />
        <input
          type="range"
          aria-label="Step"
          min={first}
          max={last}
          value={String(nearest(seq, head))}
          oninput={(event) => go(Number(event.currentTarget.value))}
        />
        <span title={`Steps ${first} to ${last} are retained`}>
          <b>{whole(seq)}</b> <span class="muted">of {whole(last)}</span>
        </span>
        <button
          type="button"
          class="button"
          aria-pressed={chosen === undefined}
          onclick={() => this.#choose(chosen === undefined ? last : undefined)}
        >
          <i class={`dot ${chosen === undefined ? "good" : "plain"}`} />
          Live
        </button>
      </section>
    );
  }

  /** Within the list only: `scrollIntoView` would move the page too. */
  #reveal(list: HTMLElement, seq: number): void {
    const row = list.querySelector<HTMLElement>('[aria-current="true"]');
    if (!row || this.#scrolledTo === seq) return;
    this.#scrolledTo = seq;
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
  }

  #steps({ user, steps, next }: StepList, seq: number): Child {
    const search = (
      <Search label="By user" value={this.timeline.filter.user} set={(id) => this.#filter(id, 0)} />
    );
    return (
      <Card title="Steps" tools={search}>
        {user !== "" && next !== undefined && (
          <p class="aside">
            <Button onclick={() => this.#filter(user, next)}>Later steps</Button>
          </p>
        )}
        {steps.length === 0 && <p class="aside">No step here is by a user with exactly that id.</p>}
        <ol class="steps" drawn={(list) => this.#reveal(list, seq)}>
          {[...steps].reverse().map((step) => (
            <li key={step.seq}>
              <button
                type="button"
                aria-current={step.seq === seq}
                onclick={() => this.#choose(step.seq)}
              >
                <span class="seq">{step.seq}</span>
                <span class="what">
                  <span class="mono">{step.command}</span> <Who step={step} />
                </span>
                <time>{clock(step.time)}</time>
              </button>
            </li>
          ))}
        </ol>
      </Card>
    );
  }

  #step(frame: Frame): Child {
    const { step } = frame.replay;
    return (
      <Card title={`Step ${step.seq}`} tools={date(step.time)}>
        <p class="deed">
          <Who step={step} /> ran <code>{step.command}</code>
          <span class="muted">{count(step.patch.length, "change")}</span>
        </p>
        {step.input !== null && this.#input.view({ input: step.input })}
        {this.#changes.view(frame)}
      </Card>
    );
  }

  #state({ tree, changedPaths, replay, lacksChunks }: Frame): Child {
    const pages = this.timeline.chunkPages;
    const next = replay.next_chunk;
    const search = (
      <Search
        label="Find a key or value"
        value={this.#search}
        set={(text) => (this.#search = text)}
      />
    );
    return (
      <Card title="State" tools={search} class="inspector">
        {this.#search.trim()
          ? this.#tree.matches(tree, this.#search)
          : this.#tree.view(tree, changedPaths)}
        {lacksChunks && <footer>The chunks of this step were too large to keep.</footer>}
        {(next !== undefined || pages.length > 0) && (
          <footer>
            Page {pages.length + 1} of the chunks
            <div class="row">
              <Button
                disabled={pages.length === 0}
                onclick={() => this.#turnChunks(pages.slice(0, -1))}
              >
                Previous chunks
              </Button>
              <Button
                disabled={!next || next === pages.at(-1)}
                onclick={() => next && this.#turnChunks([...pages, next])}
              >
                Next chunks
              </Button>
            </div>
          </footer>
        )}
      </Card>
    );
  }

  #missing(seq: number, head: Head): Child {
    const { first, last } = head;
    const offered = nearest(seq, head);
    let title = "The link names no step";
    if (seq < first) title = `Step ${whole(seq)} is no longer kept`;
    if (seq > last) title = `There is no step ${whole(seq)} yet`;
    return (
      <section class="card" aria-label="Missing step">
        <Empty icon="search" title={title}>
          This world's history has steps {whole(first)} to {whole(last)}.{" "}
          <button type="button" class="link" onclick={() => this.#choose(offered)}>
            Show the {seq < first ? "oldest" : "newest"}
          </button>
        </Empty>
      </section>
    );
  }

  view(head: Head): Child {
    const { frame, list, missing = NaN } = this.timeline;
    if (!list) return null;
    return (
      <>
        {this.#slider(head)}
        <div class="split even">
          {frame ? this.#state(frame) : this.#missing(missing, head)}
          <div class="stack">
            {frame && this.#step(frame)}
            {this.#steps(list, frame?.replay.seq ?? missing)}
          </div>
        </div>
      </>
    );
  }
}
