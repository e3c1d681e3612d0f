// Every shard as a tile in its owner's colour, with a mark for each copy.
import { isServed } from "../data/cluster.js";
import type { Shard, Status } from "../data/replies.js";
import type { Context } from "../route.js";
import { h } from "../ui/dom.js";
import { classes, hue } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { Card } from "../ui/parts.js";

interface MapProps {
  context: Context;
  status: Status;
  chosen: number | undefined;
  choose: (shard: number) => void;
}

/** The map is one stop for the Tab key, and the arrow keys move within it. */
function moveFocus(event: KeyboardEvent): void {
  const tiles = [...(event.currentTarget as HTMLElement).children] as HTMLElement[];
  const columns = tiles.filter(({ offsetTop }) => offsetTop === tiles[0]?.offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  tiles[tiles.indexOf(event.target as HTMLElement) + step]?.focus();
}

function Tile(props: MapProps & { shard: Shard; isMoving: boolean }) {
  const { context, status, chosen, choose, shard, isMoving } = props;
  const { owner, in_sync, wanted } = shard;
  const serving = isServed(shard);
  const state = serving ? `owned by ${owner ?? "nobody"}` : "not serving";
  const label = `Shard ${shard.shard}, ${state}, in sync on ${in_sync.join(", ")}`;
  const holders = status.nodes.filter(
    ({ name }) => in_sync.includes(name) || wanted.includes(name),
  );
  return (
    <button
      type="button"
      class={classes("tile", !serving && "dark", isMoving && "moving")}
      style={hue(context.cluster.colourOf(owner))}
      aria-label={label}
      title={label}
      aria-pressed={shard.shard === chosen}
      tabindex={shard.shard === (chosen ?? 0) ? 0 : -1}
      onclick={() => choose(shard.shard)}
    >
      <small>
        {shard.shard}
        {shard.pinned && <Icon name="pin" />}
      </small>
      <b>{owner ?? "–"}</b>
      <span class="copies">
        {holders.map(({ name, up }) => (
          <i
            class={classes("copy", !(up && in_sync.includes(name)) && "missing")}
            style={hue(context.cluster.colourOf(name))}
          />
        ))}
      </span>
    </button>
  );
}

export function ShardMap(props: MapProps) {
  const moving = new Set(props.status.moves.map(({ shard }) => shard));
  const legend = (
    <ul class="legend">
      <li>
        <i class="copy" /> copy in sync
      </li>
      <li>
        <i class="copy missing" /> missing
      </li>
      <li>
        <i class="tile moving" /> moving
      </li>
      <li>
        <i class="tile dark" /> not serving
      </li>
    </ul>
  );
  return (
    <Card title="Shards and their owners" tools={legend}>
      <div class="shard-map" onkeydown={moveFocus}>
        {props.status.shards.map((shard) => (
          <Tile
            {...props}
            shard={shard}
            isMoving={shard.changing_owner || moving.has(shard.shard)}
          />
        ))}
      </div>
    </Card>
  );
}
