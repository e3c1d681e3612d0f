// Packed moves and quiet syncs, against one node.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test, type TestContext } from "node:test";
import type { Client, Pose } from "@tenure/client";
import { Cluster, eventually } from "@tenure/testing";
import WebSocket from "ws";
import { socketUrl } from "../src/options.js";
import { decode, encode, type Fields } from "../src/state/value.js";
import { connect, TALLY, upTo } from "./support.js";

const nearestStep = (value: number) => Math.round(value * 1024) / 1024;

describe("presence on one node", () => {
  let cluster: Cluster;
  const as = (t: TestContext, user: string): Client => connect(t, { url: cluster.url(), user });

  /** A signed-in socket with no SDK, and the frames that it has got since. */
  async function bare(t: TestContext, user: string, encoding: "JSON" | "MessagePack") {
    const socket = new WebSocket(socketUrl(cluster.url()));
    t.after(() => socket.terminate());
    const frames: Fields[] = [];
    socket.on("message", (data: Buffer, binary) =>
      frames.push((binary ? decode(data) : JSON.parse(data.toString())) as Fields),
    );
    const send = (frame: Fields) =>
      socket.send(encoding === "JSON" ? JSON.stringify(frame) : encode(frame));
    await once(socket, "open");
    send({ id: 0, op: "hello", user });
    await eventually("it is signed in", () => frames.shift());
    return { send, next: () => eventually("a frame has come", () => frames.shift()) };
  }

  before(async () => {
    const settings = { "presence.tick": "5ms", "presence.max_speed": 1e9 };
    cluster = await Cluster.start({ games: { tally: TALLY }, settings });
  });
  after(() => cluster.stop());

  test("shows moves to the nearest step without drift, or exactly if asked", async (t) => {
    const world = await as(t, "ada").create("tally");
    const ada = await world.presence({ minInterval: 5, epsilon: 0 });
    const other = await as(t, "bob").join("tally", { world: world.id });
    const packed = await other.presence({ watchOnly: true });
    const exact = await other.presence({ watchOnly: true, exact: true });
    const reach = async (pose: Pose) => {
      ada.move(pose);
      const steps = Object.entries(pose).map(([part, at]) => [part, nearestStep(at as number)]);
      await eventually("she is there", () =>
        [ada.pose, exact.rows.get("ada")?.pose].every((seen) => seen?.x === pose.x),
      );
      await eventually("she is near", () => packed.rows.get("ada")?.pose.x === nearestStep(pose.x));
      assert.deepEqual([ada.pose, exact.rows.get("ada")?.pose], [pose, pose]);
      assert.deepEqual(packed.rows.get("ada")?.pose, Object.fromEntries(steps));
    };
    for (const n of upTo(20)) {
      const rotation_y = (-1) ** n * 1.1 * 3 ** n;
      await reach({ x: n * 0.37, y: n / 7, z: -n * 0.11, rotation_y, rotation_pitch: Math.sin(n) });
    }

    ada.setLooks({ label: "Ada" });
    await eventually("her whole row has come", () => packed.rows.get("ada")?.label);
    assert.deepEqual(packed.rows.get("ada")?.pose, ada.pose);
    await reach({ x: -0.3, y: 0.3, z: 0.3, rotation_y: 0.3, rotation_pitch: 0.3 });
  });

  test("moves the right rows when those between them stand still", async (t) => {
    const world = await as(t, "ada").create("tally");
    const watcher = await world.presence({ watchOnly: true });
    const sync = (user: string, x: number) =>
      cluster.call("a", "presence.sync", { world: world.id, pose: { x, z: 0 } }, user);
    const users = upTo(7).map((n) => `user${n}`);
    for (const user of users) {
      await as(t, user).join("tally", { world: world.id });
      await sync(user, 0);
    }
    await eventually("all are there", () => watcher.rows.size === 7);
    await Promise.all([sync("user1", -1), sync("user7", 2)]);
    const xs = () => users.map((user) => watcher.rows.get(user)?.pose.x);
    await eventually("two have moved", () => xs().filter(Boolean).length === 2);
    assert.deepEqual(xs(), [-1, 0, 0, 0, 0, 0, 2]);
  });

  test("gives packed moves as base64 in JSON", async (t) => {
    const { id: world } = await as(t, "ada").create("tally");
    await cluster.call("a", "presence.sync", { world }, "ada");
    const { send, next } = await bare(t, "ada", "JSON");
    send({ id: 1, op: "presence.subscribe", world, packed: true });
    await next();
    assert.equal((await next()).event, "snapshot");
    send({ op: "presence.sync", world, pose: { x: 2.5, z: -3, rotation_y: 1.57 }, quiet: true });
    assert.deepEqual(await next(), { sub: 1, event: "presence", packed: "DYAo/y+QGQ==" });
  });

  for (const encoding of ["JSON", "MessagePack"] as const) {
    test(`answers a quiet sync in ${encoding} only if it must`, async (t) => {
      const { id: world } = await as(t, "ada").create("tally");
      const { send, next } = await bare(t, "ada", encoding);
      const sync = { op: "presence.sync", world, quiet: true };
      send({ ...sync, session: "old" });
      send({ ...sync, session: "new", id: 1 });
      assert.deepEqual(await next(), { id: 1, ok: true, result: null });
      send({ ...sync, session: "old" });
      const displaced = await next();
      assert.deepEqual([displaced.id, (displaced.result as Fields).displaced], [null, true]);
      send({ ...sync, pose: { x: "far", z: 0 } });
      const refused = await next();
      assert.deepEqual([refused.id, (refused.error as Fields).code], [null, "bad_request"]);
    });
  }
});
