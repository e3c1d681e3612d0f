// What an open client sees when an admin restores a backup or deletes a user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@tenure/client";
import { Cluster, eventually, Proxy } from "@tenure/testing";
import { assertMirrored, connect, TALLY, type Tally } from "./support.js";

test("a cursor from before a restore gets a snapshot", async (t) => {
  const cluster = await Cluster.start({ games: { tally: TALLY } });
  const proxy = await Proxy.start(cluster.url());
  t.after(() => Promise.all([proxy.stop(), cluster.stop()]));
  const client = connect(t, { url: proxy.url, user: "ada" });
  const world = await client.join<Tally>("tally");
  const heard: string[] = [];
  world.chat("all").onMessage(({ body }) => heard.push(body));
  const asBo = (op: string, fields: object) =>
    cluster.call("a", op, { world: world.id, channel: "all", ...fields }, "bo");
  await asBo("world.join", { game: "tally" });
  await world.command("set", { key: "gold", value: 10 });
  await asBo("chat.send", { body: "kept" });
  cluster.backUp();

  // Twice from the one backup, with the client cut off until the seq has passed its own.
  for (const round of [1, 2]) {
    await world.command("set", { key: "gold", value: 999 });
    await asBo("chat.send", { body: `undone ${round}` });
    await eventually("the message is heard", () => heard.includes(`undone ${round}`));
    proxy.isRefusing = true;
    await cluster.restore();
    for (let step = 0; step < 6 * round; step++) {
      await asBo("world.command", { command: "set", input: { key: "other", value: step } });
    }
    await asBo("chat.send", { body: `new ${round}` });
    proxy.isRefusing = false;
    await eventually("the mirror follows", () => world.state.things.other === 6 * round - 1);
    assert.equal(world.state.things.gold, 10);
    await assertMirrored(cluster, "a", "ada", world);
    await eventually("the new message is heard", () => heard.includes(`new ${round}`));
  }
  assert.deepEqual(heard, ["kept", "undone 1", "new 1", "undone 2", "new 2"]);
});

test("the client of a deleted user closes, and others hear nothing of their messages", async (t) => {
  const cluster = await Cluster.start({ games: { tally: TALLY } });
  t.after(() => cluster.stop());
  const ada = new Client({ url: cluster.url(), user: "ada" });
  t.after(() => ada.close());
  const hers = await ada.join<Tally>("tally");
  await hers.chat("all").send("forget this");
  await cluster.call("a", "admin.delete_user", { user: "ada" });
  await eventually("her client closes", () => ada.status.state === "closed");
  assert.equal(ada.status.cause?.code, "unauthenticated");

  const his = await connect(t, { url: cluster.url(), user: "bo" }).join<Tally>("tally");
  assert.equal(his.id, hers.id);
  await his.chat("all").send("hello");
  const heard: string[] = [];
  his.chat("all").onMessage(({ body }) => heard.push(body));
  await eventually("his message is heard", () => heard.length > 0);
  assert.deepEqual(heard, ["hello"]);
});
