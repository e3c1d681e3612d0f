// The frame around the pages: navigation, the cluster's health, and the connection's.
import { ClusterWatch, healthOf } from "./data/cluster.js";
import { MetricsWatch } from "./data/metrics.js";
import type { Session } from "./data/session.js";
import { ClusterPage } from "./pages/cluster.js";
import { FailuresPage } from "./pages/failures.js";
import { GamesPage } from "./pages/games.js";
import { MetricsPage } from "./pages/metrics.js";
import { Playground } from "./pages/playground.js";
import { UserPage } from "./pages/user.js";
import { UsersPage } from "./pages/users.js";
import { WorldPage } from "./pages/world.js";
import { WorldsPage } from "./pages/worlds.js";
import { enterRoute, linkTo, type Context, type Page } from "./route.js";
import { h, redraw, type Child } from "./ui/dom.js";
import { Icon } from "./ui/icons.js";
import { dismiss, Overlays } from "./ui/overlays.js";
import { Button, Notice } from "./ui/parts.js";

const TABS = [
  ["cluster", "Cluster"],
  ["metrics", "Metrics"],
  ["worlds", "Worlds"],
  ["users", "Users"],
  ["playground", "Playground"],
  ["games", "Games"],
  ["failures", "Failures"],
] as const;

export class Shell {
  readonly #context: Context;
  /** Its players stay in their worlds while another page is shown. */
  readonly #playground: Playground;
  readonly #listening = new AbortController();
  #page: Page;
  #tab = "cluster";
  #visits = 0;

  constructor(
    session: Session,
    private readonly signOut: () => void,
  ) {
    const cluster = new ClusterWatch(session);
    this.#context = { session, cluster, metrics: new MetricsWatch(session, cluster) };
    this.#playground = new Playground(this.#context);
    this.#page = this.#open();
    addEventListener("hashchange", () => this.#navigate(), { signal: this.#listening.signal });
  }

  close(): void {
    dismiss();
    this.#listening.abort();
    this.#page.leave?.();
    this.#playground.close();
    this.#context.metrics.stop();
    this.#context.cluster.status.stop();
    this.#context.session.client.close();
  }

  #navigate(): void {
    dismiss();
    this.#page.leave?.();
    this.#page = this.#open();
    this.#visits++;
    redraw();
  }

  #open(): Page {
    const { section, query } = enterRoute();
    this.#tab = section === "world" || section === "user" ? `${section}s` : section;
    if (section === "metrics") return new MetricsPage(this.#context);
    if (section === "worlds") return new WorldsPage(this.#context, query);
    if (section === "world") return new WorldPage(this.#context, query);
    if (section === "users") return new UsersPage(this.#context, query);
    if (section === "user") return new UserPage(this.#context, query);
    if (section === "playground") return this.#playground.enter(query);
    if (section === "games") return new GamesPage(this.#context);
    if (section === "failures") return new FailuresPage(this.#context, query);
    this.#tab = "cluster";
    return new ClusterPage(this.#context, query);
  }

  #sidebar(): Child {
    const { session, cluster } = this.#context;
    const status = cluster.status.value;
    const current = cluster.status.error === undefined ? status : undefined;
    const health = current && healthOf(current);
    return (
      <header class="sidebar">
        <a class="brand" href={linkTo("cluster")}>
          <img src="icon.svg" alt="" width={28} height={28} />
          <span>
            <strong>Tenure</strong>
            <small>{status?.cluster}</small>
          </span>
        </a>
        <nav aria-label="Pages">
          {TABS.map(([section, name]) => (
            <a href={linkTo(section)} aria-current={section === this.#tab ? "page" : undefined}>
              <Icon name={section} />
              {name}
            </a>
          ))}
        </nav>
        <div class="connection">
          <i class={`dot ${health?.tone ?? "warn"}`} />
          <span role="status" aria-label="Connection">
            <strong>{health?.title ?? "Connecting…"}</strong>
            <small>{current && `through node ${current.node}`}</small>
          </span>
          {session.hasToken && (
            <Button look="quiet" icon="leave" label="Sign out" onclick={() => this.signOut()} />
          )}
        </div>
      </header>
    );
  }

  view(): Child {
    const title = `${this.#page.title} · Tenure`;
    if (document.title !== title) document.title = title;
    const arrive = (main: HTMLElement, isNew: boolean) => {
      if (!isNew || this.#visits === 0) return;
      main.focus({ preventScroll: true });
      scrollTo(0, 0);
    };
    return (
      <div class="shell">
        {this.#sidebar()}
        <main key={this.#visits} tabindex={-1} drawn={arrive}>
          {this.#context.cluster.isLost && (
            <Notice tone="bad">
              <strong>No gateway answers.</strong> The console keeps trying. What it shows may be
              out of date.
            </Notice>
          )}
          {this.#page.view()}
        </main>
        <Overlays />
      </div>
    );
  }
}
