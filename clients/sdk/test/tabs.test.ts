// One user in several tabs, which are opened and closed in any order.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { Client, Presence, World } from "@tenure/client";
import { Cluster, eventually, Random } from "@tenure/testing";
import WebSocket from "ws";
import { decode, type Fields } from "../src/state/value.js";
import { connect, upTo } from "./support.js";

const games = {
  plain: `return { id = "plain" }`,
  seated: `return { id = "seated", sessions = { reconnect = 0 } }`,
  saved: `return { id = "saved", save = "player", relay = true }`,
};

interface Tab {
  label: string;
  client: Client;
  world: World;
  presence: Presence;
}

describe("a user in several tabs", () => {
  let cluster: Cluster;

  before(async () => {
    // No row goes stale, so each change of tab has to be prompted.
    const settings = {
      "presence.tick": "5ms",
      "presence.fresh_window": "10m",
      "presence.idle_cutoff": "10m",
      "presence.max_speed": 1e9,
    };
    cluster = await Cluster.start({ games, settings });
  });
  after(() => cluster.stop());

  for (const [seed, game] of Object.keys(games).entries()) {
    test(`is in a ${game} world at the newest, for as long as any is open`, async (t) => {
      const random = new Random(seed + 1);
      const as = (user: string) => connect(t, { url: cluster.url(), user, silenceTimeout: 60_000 });
      const watched = await as("bob").create(game);
      const watcher = await watched.presence({ watchOnly: true, exact: true });
      const absences: string[] = [];
      watcher.on("leave", ({ label }) => absences.push(label ?? ""));
      const tabs: Tab[] = [];
      const open = async (label: string) => {
        const client = as("ada");
        const world = await client.join(game, { world: watched.id });
        const presence = await world.presence({ label, minInterval: 5, heartbeat: 300_000 });
        tabs.push({ label, client, world, presence });
      };
      const close = async ({ client, presence }: Tab) => {
        if (random.below(2) === 0) await presence.leave();
        client.close();
      };

      for (const step of upTo(40)) {
        if (tabs.length < 2 || (tabs.length < 6 && random.below(2) === 0)) {
          await open(`tab ${step}`);
        } else {
          await Promise.all(tabs.splice(random.below(tabs.length), 1).map(close));
        }
        // Sometimes the next step comes before the tabs have heard of this one.
        if (random.below(3) === 0) continue;
        const newest = tabs.at(-1) ?? assert.fail("no tab is open");
        let z = 0;
        await eventually(`she has moved in ${newest.label}, and only there`, () => {
          // A move in the millisecond of the last sync gets nowhere, so she keeps walking.
          for (const tab of tabs) tab.presence.move({ x: tab === newest ? step : -step, z: ++z });
          const row = watcher.rows.get("ada");
          const isKnown = tabs.every((tab) => tab.presence.displaced === (tab !== newest));
          return isKnown && row?.label === newest.label && row.pose.x === step;
        });
        assert.deepEqual(absences, []);
        assert.deepEqual(watched.view.away ?? {}, {});
        for (const { world } of tabs) assert.equal(world.closedBy, undefined);
      }
      for (const { presence } of tabs) await presence.leave();
      await eventually("she has gone with her last tab", () => !watcher.rows.has("ada"));
    });
  }

  test("gets in when the old tab closes between the new one's join and its state", async (t) => {
    const host = await connect(t, { url: cluster.url(), user: "bob" }).create("seated");
    const old = connect(t, { url: cluster.url(), user: "dee" });
    await old.join("seated", { world: host.id });
    await host.until(() => host.members.includes("dee"));
    const openSocket = (url: string) => {
      const socket = new WebSocket(url);
      const send = socket.send.bind(socket);
      socket.send = (bytes: Uint8Array) => {
        const subscribes = bytes[0] !== 0xc1 && (decode(bytes) as Fields).op === "world.subscribe";
        if (!subscribes || old.status.state === "closed") return send(bytes);
        old.close();
        void host.until(() => !host.members.includes("dee")).then(() => send(bytes));
      };
      return socket;
    };
    const fresh = connect(t, { url: cluster.url(), user: "dee", openSocket });
    assert.deepEqual((await fresh.join("seated", { world: host.id })).members, ["bob", "dee"]);
  });

  test("is told when a tab is displaced and restored, also across a restart", async (t) => {
    const as = () => connect(t, { url: cluster.url(), user: "cy" });
    const world = await as().create("plain");
    const old = await world.presence({ minInterval: 5 });
    const events: string[] = [];
    for (const name of ["displaced", "restored"] as const) old.on(name, () => events.push(name));
    const client = as();
    const fresh = await (await client.resume(world.id)).presence({ minInterval: 5 });
    await eventually("the old tab is displaced", () => old.displaced);
    await cluster.kill("a");
    await cluster.heal();
    fresh.move({ x: 3, z: 0 });
    await eventually("the new tab still moves her", () => old.rows.get("cy")?.pose.x === 3);
    client.close();
    await eventually("the old tab is back", () => !old.displaced);
    assert.deepEqual(events, ["displaced", "restored"]);
  });
});
