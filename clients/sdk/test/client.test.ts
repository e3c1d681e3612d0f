// What the SDK does against one node.
import assert from "node:assert/strict";
import { after, before, describe, test, type TestContext } from "node:test";
import { float, type Client, type Pose, type Push } from "@tenure/client";
import { ADMIN_TOKEN, Cluster, eventually } from "@tenure/testing";
import { assertMirrored, connect, failure, TALLY, upTo, type Tally } from "./support.js";

interface Builder {
  state: { blocks: number };
  player: { inventory: Record<string, number> };
  chunk: { blocks: Record<string, { kind: string; by: string }> };
  commands: { place(block: { x: number; y: number; z: number; kind: string }): { left: number } };
}

describe("a client of one node", () => {
  let cluster: Cluster;
  const as = (t: TestContext, user: string): Client => connect(t, { url: cluster.url(), user });

  before(async () => {
    const settings = { "presence.fresh_window": "2s", "limits.frame_bytes": "64KiB" };
    cluster = await Cluster.start({
      examples: ["bank", "builder"],
      games: { tally: TALLY },
      settings,
    });
  });
  after(() => cluster.stop());

  test("joins and reads a command's effect on the next line", async (t) => {
    const client = as(t, "ada");
    const bank = await client.join<{ state: { accounts: number[] } }>("bank");
    assert.deepEqual(
      [client.status.state, client.status.node, client.user],
      ["connected", "a", "ada"],
    );
    for (const transfers of upTo(50)) {
      assert.deepEqual(await bank.command("transfer", { from: 1, to: 2, amount: 1 }), {
        transfers,
      });
      assert.equal(bank.state.accounts[0], 1000 - transfers);
    }
    const refusal = await failure(bank.command("transfer", { from: 1, to: 2, amount: 5000 }));
    assert.deepEqual(
      [refusal.code, refusal.reason, refusal.outcomeUnknown],
      ["refused", "insufficient_funds", false],
    );
    assert.equal((await as(t, "bob").quickMatch("bank")).id, bank.id);
    await bank.until(() => bank.members.includes("bob"));
    assert.deepEqual(
      (await client.list("bank")).worlds.map(({ world }) => world),
      [bank.id],
    );

    const last = bank.command("transfer", { from: 1, to: 2, amount: 1 });
    await bank.leave();
    assert.deepEqual(await last, { transfers: 51 });
    assert.ok(bank.closedBy);
    assert.equal((await failure(client.resume(bank.id))).code, "not_member");
  });

  test("makes a private world that only its code opens", async (t) => {
    const [ada, bob] = [as(t, "ada"), as(t, "bob")];
    const join_code = await ada.newJoinCode("tally");
    const { id: world } = await ada.create("tally", { visibility: "private", join_code });
    assert.equal((await failure(bob.join("tally", { world }))).code, "world_private");
    assert.equal((await (await bob.join("tally", { world, join_code })).meta()).member_count, 2);
    assert.equal((await failure(bob.join("chess"))).code, "unknown_game");
  });

  test("tells listeners what is added, changed and removed at their paths", async (t) => {
    const world = await as(t, "ada").create<Tally>("tally");
    await world.command("set", { key: "old", value: { hp: 1 } });
    const heard: unknown[] = [];
    const stop = world.onChange("state/things/*/hp", ({ kind, keys, previous, value }) =>
      heard.push([kind, ...keys, previous, value]),
    );
    world.onAdd("state/things/*", (_, key) => heard.push(`+${key}`));
    world.onRemove(["state", "things", "a/b"], (previous) => heard.push(previous));
    await world.command("set", { key: "a/b", value: { hp: 5 } });
    await world.command("set", { key: "old", value: { hp: 2 } });
    await world.command("set", { key: "old", value: { hp: 2, other: true } });
    await world.command("set", { key: "a/b" });
    stop();
    await world.command("set", { key: "old" });
    assert.deepEqual(heard, [
      ["add", "old", undefined, 1],
      "+old",
      ["add", "a/b", undefined, 5],
      "+a/b",
      ["change", "old", 1, 2],
      ["remove", "a/b", 5, undefined],
      { hp: 5 },
    ]);
  });

  test("keeps integers exact and floats floats", async (t) => {
    const world = await as(t, "ada").create<Tally>("tally");
    const echo = (value: unknown) => world.command("echo", { value });
    for (const value of [7, 2 ** 40, -(2 ** 53) + 1, 2n ** 63n - 1n, -(2n ** 63n)]) {
      assert.deepEqual(await echo(value), { value, type: "integer" });
    }
    assert.deepEqual(await echo(float(3)), { value: 3, type: "float" });
    assert.deepEqual(await echo(0.1), { value: 0.1, type: "float" });
    const mixed = [2n ** 64n - 1n, 1.5, [], {}, new Uint8Array([0, 255])];
    assert.deepEqual((await echo(mixed)).value, mixed);
  });

  test("takes any key that a player chooses as a key", async (t) => {
    const world = await as(t, "__proto__").create<Tally>("tally");
    await world.command("append", { n: 1 });
    await world.command("set", { key: "__proto__", value: JSON.parse('{"__proto__": 1}') });
    await assertMirrored(cluster, "a", "__proto__", world);
    await assertMirrored(
      cluster,
      "a",
      "__proto__",
      await as(t, "__proto__").resume<Tally>(world.id),
    );
  });

  test("rejects what is over a bound and goes on", async (t) => {
    const client = connect(t, {
      url: cluster.url(),
      user: "ada",
      maxPending: 3,
      frameBytes: 1 << 17,
    });
    const world = await client.create<Tally>("tally");
    const sent = upTo(3).map((n) => world.command("append", { n }));
    assert.equal((await failure(world.command("append", { n: 4 }))).code, "overloaded");
    assert.deepEqual(await Promise.all(sent), [1, 2, 3]);
    // Over the client's limit, and over only the server's.
    for (const size of [1 << 17, 1 << 16]) {
      assert.equal(
        (await failure(world.command("echo", { value: "x".repeat(size) }))).code,
        "too_large",
      );
    }
    const unsettled = failure(
      world.command("append", { n: 4 }).then(() => world.command("append", { n: 5 })),
    );
    await world.until(() => world.state.last.ada === 4);
    client.close();
    assert.equal((await unsettled).code, "closed");
  });

  test("mirrors the chunks around a position and reads scores and profiles", async (t) => {
    const client = as(t, "mason");
    const world = await client.create<Builder>("builder");
    assert.equal(world.isNew, true);
    const chunks = world.chunks();
    const heard: string[] = [];
    chunks.onChange("*/blocks/*", ({ kind, key }) => heard.push(`${kind} ${key}`));
    chunks.around({ x: 0, z: 0 }, { radius: 8, size: 8 });
    await world.command("place", { x: 100, y: 0, z: 0, kind: "wood" });
    await world.command("place", { x: -1, y: 0, z: 0, kind: "stone" });
    await chunks.until(() => chunks.all["-1,0"]);
    chunks.around({ x: 100, z: 0 }, { radius: 28, size: 8 });
    await chunks.until(() => chunks.all["12,0"]);
    assert.deepEqual(heard, ["add -1,0,0", "remove -1,0,0", "add 100,0,0"]);
    assert.throws(() => chunks.around({ x: 0, z: 0 }, { radius: 29, size: 8 }), {
      code: "too_large",
    });

    const board = client.leaderboard("builder", "placed", { world: world.id });
    await eventually("both blocks count", async () => (await board.rank()).value === 2);
    assert.deepEqual(await board.top(), [{ rank: 1, user: "mason", value: 2 }]);
    const profile = client.profile<Builder>("builder");
    await eventually("the stats have them", async () => (await profile.stats()).placed === 2);
    assert.equal((await profile.get())?.inventory.wood, 31);
    await assert.rejects(profile.delete(), { code: "forbidden" });
    await world.leave();
    await eventually("the world has closed its parts", () => chunks.closedBy);
  });

  test("chats and posts to feeds", async (t) => {
    const ada = await as(t, "ada").create<Tally>("tally");
    await ada.chat("all").send("before");
    const bob = await as(t, "bob").join<Tally>("tally", { world: ada.id });
    const heard: string[] = [];
    bob.chat("all").onMessage(({ user, body }) => heard.push(`${user}: ${body}`));
    assert.equal((await failure(ada.chat("all").send(" "))).code, "empty_message");
    assert.equal((await ada.chat("all").send("after")).seq, 2);
    await eventually("both have come", () => heard.length === 2);
    bob.feed("notes").onEntry(({ entry }) => heard.push(entry.text));
    await ada.feed("notes").post({ text: "noted" });
    await eventually("the entry has come", () => heard.length === 3);
    assert.deepEqual(heard, ["ada: before", "ada: after", "noted"]);
    assert.equal((await bob.chat("all").history({ since: 1 })).messages[0]?.body, "after");
    assert.equal((await bob.feed("notes").list()).entries.length, 1);
  });

  test("shows who is where and keeps a still player listed", async (t) => {
    const world = await as(t, "ada").create("tally");
    const ada = await world.presence({ label: "Ada", heartbeat: 200, minInterval: 20 });
    const other = await as(t, "bob").join("tally", { world: world.id });
    const bob = await other.presence({ heartbeat: 3_600_000 });
    await eventually("each sees both", () => ada.rows.size === 2 && bob.rows.size === 2);
    const corrections: Pose[] = [];
    ada.on("corrected", (pose) => corrections.push(pose));
    ada.move({ x: 0.005, y: 50, z: 0 });
    ada.setLooks({ appearance: { hat: true } });
    await eventually(
      "bob draws her there",
      () => bob.poseOf("ada")?.y === 3 && bob.rows.get("ada")?.appearance?.hat,
    );
    assert.equal(corrections[0]?.y, 3);
    assert.equal(bob.rows.get("ada")?.label, "Ada");

    await eventually("only she is still listed", () => !ada.rows.has("bob") && ada.rows.has("ada"));
    const left = new Promise((resolve) =>
      bob.on("leave", ({ user }) => user === "ada" && resolve(user)),
    );
    await ada.leave();
    await left;
  });

  test("stops sending presence once a newer device has taken over", async (t) => {
    const world = await as(t, "ada").create("tally");
    const options = { heartbeat: 20, minInterval: 10 };
    const old = await world.presence({ ...options, label: "old" });
    const fresh = await (
      await as(t, "ada").resume(world.id)
    ).presence({ ...options, label: "new" });
    await eventually("the old one has stopped", () => old.displaced);
    old.move({ x: -1, z: 0 });
    fresh.move({ x: 2, z: 0 });
    await eventually("the new one has moved", () => old.rows.get("ada")?.pose.x === 2);
    assert.deepEqual([old.rows.get("ada")?.label, fresh.displaced], ["new", false]);
  });

  test("serves an admin, also by operations that it has no method for", async (t) => {
    const player = as(t, "ada");
    const world = await player.create<Tally>("tally");
    assert.equal(
      (await failure(player.admin.command(world.id, "append", { n: 1 }))).code,
      "forbidden",
    );
    const client = connect(t, { url: cluster.url(), token: ADMIN_TOKEN });
    const pushes: Push[] = [];
    client.subscribe("world.subscribe_meta", { world: world.id }, (push) => pushes.push(push));
    assert.equal(await client.admin.command(world.id, "append", { n: 1 }, { user: "ada" }), 1);
    await client.admin.close(world.id);
    await eventually("the meta has changed", () => pushes.length === 2);
    assert.equal((await client.call("world.meta", { world: world.id })).status, "closed");
    assert.equal((await client.admin.locate(world.id)).owner, "a");
    assert.equal((await client.admin.status()).nodes.length, 1);
  });

  test("is told what is wrong with a stream", async (t) => {
    const client = as(t, "ada");
    const stream = { id: 1, number: 1, floor: 1 };
    const cases = [
      ["stream.open", { for: "world.join" }, /"for" must be/],
      ["world.leave", { stream }, /takes no "stream"/],
      ["world.command", { stream }, /"stream" or "key"/],
      ["world.command", { stream: { ...stream, floor: 2 } }, /"stream.floor"/],
    ] as const;
    for (const [op, fields, message] of cases) {
      await assert.rejects(client.call(op, { world: "w", ...fields }), {
        code: "bad_request",
        message,
      });
    }
  });
});
