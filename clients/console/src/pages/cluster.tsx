// The nodes, the shards and their leases, as the gateway's node sees them now.
import { hasDamage, healthOf, isServed } from "../data/cluster.js";
import { quantile, rate, total } from "../data/metrics.js";
import { atLeast, Poll } from "../data/poll.js";
import type { NodeStatus, Shard, Status, WorldsPage } from "../data/replies.js";
import { linkTo, remember, type Context, type Page } from "../route.js";
import { Fragment, h, type Child } from "../ui/dom.js";
import { bytes, classes, clock, count, hue, seconds, short, whole } from "../ui/format.js";
import { Badge, Button, Card, Facts, Heading, Loading, Notice, Problem } from "../ui/parts.js";
import { askToDrain } from "./actions.js";
import { Disk } from "./disk.js";
import { ShardMap } from "./shard-map.js";
import { ShardButtons, ShardFacts } from "./shard.js";

/** Worlds cannot be listed by shard, so a shard's are picked out of this many. */
const SAMPLED_WORLDS = 1000;
const LISTED_WORLDS = 6;

function NodeState({ node }: { node: NodeStatus }) {
  if (!node.up) return <Badge tone="bad">{node.gone ? "Gone" : "Down"}</Badge>;
  if (node.leaving) return <Badge tone="warn">Leaving</Badge>;
  if (node.drained) return <Badge tone="warn">{node.owns > 0 ? "Draining" : "Drained"}</Badge>;
  return <Badge tone="good">Up</Badge>;
}

function NodeCard(props: { context: Context; status: Status; node: NodeStatus }) {
  const { context, status, node } = props;
  const reading = context.metrics.latest(node.name);
  const verb = node.drained ? "Undrain" : "Drain";
  return (
    <section
      class={classes("card node", !node.up && "down")}
      style={hue(context.cluster.colourOf(node.name))}
      aria-label={`Node ${node.name}`}
    >
      <header>
        <h2>
          <i class="swatch" />
          {node.name} <NodeState node={node} />
        </h2>
        {status.nodes.length > 1 && (node.up || node.drained) && (
          <Button label={`${verb} node ${node.name}`} onclick={() => askToDrain(context, node)}>
            {verb}
          </Button>
        )}
      </header>
      <p class="address">{[node.gateway, node.zone].filter(Boolean).join(" · ")}</p>
      <div class="meter">
        <i style={`width: ${(100 * node.owns) / status.shards.length}%`} />
      </div>
      <Facts
        look="across"
        of={{
          Leases: whole(node.owns),
          Copies: whole(node.holds),
          Lag: seconds(reading?.lag),
          Clients: short(reading?.connections),
          Actors: short(reading?.actors),
          "Disk free": bytes(reading?.diskFree),
        }}
      />
      {node.disk && <Disk node={node.name} disk={node.disk} />}
    </section>
  );
}

export class ClusterPage implements Page {
  readonly title = "Cluster";
  #chosen: number | undefined;
  #sample: Poll<WorldsPage> | undefined;

  constructor(
    private readonly context: Context,
    query: URLSearchParams,
  ) {
    const shard = query.get("shard");
    if (shard) this.#choose(Number(shard));
  }

  leave(): void {
    this.#sample?.stop();
  }

  #choose(shard: number): void {
    this.#chosen = shard === this.#chosen ? undefined : shard;
    remember("cluster", { shard: this.#chosen });
    const read = () =>
      this.context.session.download<WorldsPage>("admin.worlds", { limit: SAMPLED_WORLDS });
    this.#sample ??= new Poll(read, atLeast(15_000));
  }

  #shard(shard: Shard): Child {
    const { context } = this;
    const sample = this.#sample?.value;
    const worlds = sample?.worlds.filter((world) => world.shard === shard.shard) ?? [];
    const none = sample?.next
      ? `None of the first ${whole(sample.worlds.length)} worlds is here.`
      : "No world is in this shard.";
    const tools = <ShardButtons context={context} shard={shard} />;
    return (
      <Card title={`Shard ${shard.shard}`} tools={tools}>
        <ShardFacts context={context} shard={shard} />
        <p class="aside chips">
          {worlds.slice(0, LISTED_WORLDS).map(({ world }) => (
            <a href={linkTo("world", { id: world })}>{world}</a>
          ))}
          {worlds.length > LISTED_WORLDS && "and more"}
          {sample && worlds.length === 0 && none}
          {!sample && (this.#sample?.error ? "Its worlds cannot be listed now." : "Listing…")}
        </p>
      </Card>
    );
  }

  #activity(): Child {
    const { happenings } = this.context.cluster;
    return (
      <Card title="Activity">
        {happenings.length === 0 && (
          <p class="aside">
            Nothing has changed since you opened the console. Failures and moves show here as they
            happen.
          </p>
        )}
        <ol class="activity" tabindex={happenings.length > 0 ? 0 : undefined}>
          {happenings.map(({ id, time, tone, text }) => (
            <li key={id}>
              <i class={`dot ${tone}`} />
              <span>{text}</span>
              <time>{clock(time)}</time>
            </li>
          ))}
        </ol>
      </Card>
    );
  }

  #overview(status: Status): Child {
    const { context } = this;
    const recent = context.metrics.recent(5000);
    const { tone, title, causes } = healthOf(status);
    const chosen = status.shards[this.#chosen ?? -1];
    const part = (some: unknown[], all: unknown[]) => [
      some.length,
      <small> of {all.length}</small>,
    ];
    const up = status.nodes.filter((node) => node.up);
    const serving = status.shards.filter(isServed);
    return (
      <>
        {causes.length > 0 && (
          <Notice tone={tone}>
            <strong>{title}.</strong> {causes.join(" ")}{" "}
            {status.health.state === "degraded" && !hasDamage(status) && "Every world is served."}
          </Notice>
        )}
        <Facts
          look="tiles"
          of={{
            "Nodes up": part(up, status.nodes),
            "Shards serving": part(serving, status.shards),
            "Requests a second": short(rate(recent, ({ requests }) => total(requests))),
            "Commit latency, p99": seconds(quantile(recent, "commitTimes", 0.99)),
          }}
        />
        <div class="nodes">
          {status.nodes.map((node) => (
            <NodeCard key={node.name} context={context} status={status} node={node} />
          ))}
        </div>
        <div class="split">
          <ShardMap
            context={context}
            status={status}
            chosen={this.#chosen}
            choose={(shard) => this.#choose(shard)}
          />
          <div class="stack">
            {chosen && this.#shard(chosen)}
            {this.#activity()}
          </div>
        </div>
      </>
    );
  }

  view(): Child {
    const { value: status, error } = this.context.cluster.status;
    const note =
      status &&
      `${count(status.shards.length, "shard")} with ${count(status.copies, "copy", "copies")} ` +
        `each, as node ${status.node} sees them`;
    return (
      <>
        <Heading title="Cluster" note={note} />
        {!this.context.cluster.isLost && (
          <Problem error={error} title="The cluster's status cannot be read." />
        )}
        {status ? this.#overview(status) : !error && <Loading>Reading the leases…</Loading>}
      </>
    );
  }
}
