// Pages are named in the URL's fragment, so the console is one file at whatever path it is served.
import type { ClusterWatch } from "./data/cluster.js";
import type { MetricsWatch } from "./data/metrics.js";
import type { Session } from "./data/session.js";
import type { Child } from "./ui/dom.js";

export type Section =
  | "cluster"
  | "metrics"
  | "worlds"
  | "world"
  | "users"
  | "user"
  | "playground"
  | "games"
  | "failures";
type Query = Record<string, string | string[] | number | undefined>;

/** What every page may use. */
export interface Context {
  session: Session;
  cluster: ClusterWatch;
  metrics: MetricsWatch;
}

export interface Page {
  readonly title: string;
  view(): Child;
  /** The user has gone to another. */
  leave?(): void;
}

export function linkTo(section: Section, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value = ""]) =>
    value === "" ? [] : [value].flat().map((each) => [name, String(each)]),
  );
  const text = new URLSearchParams(given).toString();
  return `#/${section}${text && `?${text}`}`;
}

interface Route {
  section: string;
  query: URLSearchParams;
}

/** The fragment of the page that is shown. A link changes `location` before the page follows. */
let shown = "";

export function currentRoute(): Route {
  const [, section = "", query = ""] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { section, query: new URLSearchParams(query) };
}

/** For the page that is about to be shown, whose choices `remember` then keeps. */
export function enterRoute(): Route {
  shown = location.hash;
  return currentRoute();
}

/** Keeps a page's choices in the URL, for a reload or a link, unless the user is leaving it. */
export function remember(section: Section, query: Query): void {
  if (location.hash !== shown) return;
  history.replaceState(null, "", linkTo(section, query));
  shown = location.hash;
}
