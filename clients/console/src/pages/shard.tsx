// Where one shard lives, for the cluster's page and a world's.
import { isServed } from "../data/cluster.js";
import type { Shard } from "../data/replies.js";
import type { Context } from "../route.js";
import { Fragment, h, type Child } from "../ui/dom.js";
import { hue } from "../ui/format.js";
import { Badge, Button, Facts } from "../ui/parts.js";
import { askToMove, askToUnpin, destinations } from "./actions.js";

export function NodeName({ context, name }: { context: Context; name: string | null }) {
  return (
    <span class="node-name" style={hue(context.cluster.colourOf(name))}>
      <i class="swatch" />
      {name ?? "nobody"}
    </span>
  );
}

export function ShardFacts({ context, shard }: { context: Context; shard: Shard }) {
  const status = context.cluster.status.value;
  const move = status?.moves.find((each) => each.shard === shard.shard);
  const named = (name: string | null) => <NodeName context={context} name={name} />;
  const facts: Record<string, Child> = {
    Owner: [
      named(shard.owner),
      shard.changing_owner && <Badge tone="info">taking over</Badge>,
      !isServed(shard) && <Badge tone="bad">not serving</Badge>,
    ],
    Lease: `shard ${shard.shard}, epoch ${shard.epoch}`,
    "In sync": [
      [...shard.in_sync].sort().map(named),
      shard.in_sync.length < (status?.copies ?? 0) && <Badge tone="warn">short of copies</Badge>,
    ],
  };
  if (shard.pinned) {
    const isDown = context.cluster.isDown(shard.pinned);
    facts["Pinned to"] = [named(shard.pinned), isDown && <Badge tone="bad">down</Badge>];
  }
  if (move?.adding.length) facts["Catching up"] = move.adding.map(named);
  if (move?.dropping.length) facts.Dropping = move.dropping.map(named);
  if (move?.next_owner) facts["Next owner"] = named(move.next_owner);
  return <Facts of={facts} />;
}

/** `world` is the one whose page this is, if any. */
export function ShardButtons(props: { context: Context; shard: Shard; world?: string }) {
  const { context, shard, world } = props;
  const isStuck = destinations(context, shard).length === 0;
  return (
    <>
      {shard.pinned && (
        <Button icon="pin" onclick={() => askToUnpin(context, shard)}>
          Unpin
        </Button>
      )}
      <Button
        icon="move"
        disabled={isStuck}
        title={isStuck ? "No other node can take it" : undefined}
        onclick={() => askToMove(context, shard, world)}
      >
        Move
      </Button>
    </>
  );
}
