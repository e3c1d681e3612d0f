// The questions that come before a change to the cluster or to a world.
import type { NodeStatus, Shard } from "../data/replies.js";
import { hasCode } from "../data/session.js";
import { currentRoute, linkTo, type Context } from "../route.js";
import { Fragment, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { ask } from "../ui/overlays.js";
import { Field, Input, Select } from "../ui/parts.js";

export function askToDrain({ session, cluster }: Context, node: NodeStatus): void {
  const { name, drained: undo } = node;
  const verb = undo ? "Undrain" : "Drain";
  ask({
    title: `${verb} node ${name}?`,
    verb,
    body: () => (
      <p>
        {undo
          ? "It may own shards again. Players see a short pause as each one moves back."
          : `Its ${count(node.owns, "lease")} will go to other nodes, with a short pause for ` +
            "players. It keeps its copies in sync, and its gateway serves as before."}
      </p>
    ),
    run: async () => {
      await session.call("admin.drain", { node: name, undo });
      cluster.status.refresh();
      return undo ? `Node ${name} is no longer drained.` : `Node ${name} is being drained.`;
    },
  });
}

export function destinations({ cluster }: Context, shard: Shard): string[] {
  return (cluster.status.value?.nodes ?? [])
    .filter(
      ({ up, drained, leaving, disk }) => up && !drained && !leaving && disk?.state !== "slow",
    )
    .filter(({ name }) => name !== shard.owner)
    .map(({ name }) => name);
}

export function askToMove(context: Context, shard: Shard, world?: string): void {
  const nodes = destinations(context, shard);
  let node = nodes[0] ?? "";
  ask({
    title: `Move shard ${shard.shard}?`,
    verb: "Move",
    body: () => (
      <>
        <p>
          {world === undefined ? "Every" : [<code>{world}</code>, " and every other"]} world in this
          shard will move, with a short pause for their players. The shard is then pinned there, and
          still fails over.
        </p>
        <Field label="To node">
          <Select options={nodes} value={node} set={(name) => (node = name)} />
        </Field>
      </>
    ),
    run: async () => {
      await context.session.call("admin.move", { shard: shard.shard, node });
      context.cluster.status.refresh();
      return `Shard ${shard.shard} is moving to node ${node}.`;
    },
  });
}

export function askToUnpin({ session, cluster }: Context, shard: Shard): void {
  ask({
    title: `Unpin shard ${shard.shard}?`,
    verb: "Unpin",
    body: () => <p>Balancing may then move it to another node.</p>,
    run: async () => {
      await session.call("admin.move", { shard: shard.shard, undo: true });
      cluster.status.refresh();
      return `Shard ${shard.shard} is no longer pinned.`;
    },
  });
}

export function askToPause({ session }: Context, world: string, isPaused: boolean): void {
  const verb = isPaused ? "Resume" : "Pause";
  ask({
    title: `${verb} this match?`,
    verb,
    body: () => (
      <p>
        {isPaused
          ? "Play goes on, and the deadline is put back by the length of the pause."
          : "Moves are refused, and the deadline, wakes and ticks stop until you resume it."}
      </p>
    ),
    run: async () => {
      await session.client.admin.command(world, isPaused ? "engine.resume" : "engine.pause");
      return isPaused ? "The match goes on." : "The match is paused.";
    },
  });
}

export function askToDelete({ session }: Context, world: string): void {
  let typed = "";
  ask({
    title: "Delete this world?",
    verb: "Delete",
    isDangerous: true,
    isReady: () => typed === world,
    body: () => (
      <>
        <p>
          The state, chunks, history, chat and leaderboards of <code>{world}</code> are erased, and
          its players are put out. Only a backup can bring it back.
        </p>
        <Field label="Type the world's id to confirm">
          <Input value={typed} set={(text) => (typed = text)} />
        </Field>
      </>
    ),
    run: async () => {
      // After a lost reply, the SDK's second try finds the world gone.
      await session.call("admin.delete", { world }).catch((error: unknown) => {
        if (!hasCode(error, "world_not_found")) throw error;
      });
      const { section, query } = currentRoute();
      if (section === "world" && query.get("id") === world) location.replace(linkTo("worlds"));
      return `The world ${world} is deleted.`;
    },
  });
}
