// Large states over links on which they take longer than every timeout.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, before, describe, test, type TestContext } from "node:test";
import type { Client } from "@tenure/client";
import {
  buildPath,
  Cluster,
  launchBrowser,
  openTab,
  SlowLink,
  type SlowLinkOptions,
} from "@tenure/testing";
import WebSocket from "ws";
import { socketUrl } from "../src/options.js";
import { assertMirrored, connect, TALLY, upTo, type Tally } from "./support.js";

interface Texts {
  things: Record<string, string>;
}

const IMPATIENT = { user: "ada", pingInterval: 500, silenceTimeout: 5000, timeout: 7000 };

describe("a slow link", { concurrency: true }, () => {
  let cluster: Cluster;

  async function slowly(t: TestContext, options: SlowLinkOptions): Promise<string> {
    const link = await SlowLink.start(cluster.url(), options);
    t.after(() => link.stop());
    return link.url;
  }

  /** A world of ada's with so many copies of a text. */
  async function filled(world: string, copies: number, value: string): Promise<string> {
    await cluster.call("a", "world.create", { game: "tally", world }, "ada");
    await cluster.call("a", "world.join", { game: "tally", world }, "ada");
    for (const key of upTo(copies).map(String)) {
      const command = { world, command: "set", input: { key, value } };
      await cluster.call("a", "world.command", command, "ada");
    }
    return world;
  }

  before(async () => {
    const settings = { "timing.client_timeout": "4s" };
    cluster = await Cluster.start({ games: { tally: TALLY }, settings });
    // JSON takes six bytes for each of these characters.
    await filled("escaped", 20, "\u0001".repeat(100_000));
  });
  after(() => cluster.stop());

  test("loads a large world and answers the calls behind it", async (t) => {
    const id = await filled("large", 10, "x".repeat(100_000));
    const client = connect(t, { ...IMPATIENT, url: await slowly(t, { bytesPerSecond: 100_000 }) });
    const [world, other] = await Promise.all([
      client.join<Tally>("tally", { world: id }),
      client.create<Tally>("tally"),
    ]);
    assert.equal(await other.command("append", { n: 1 }), 1);
    await assertMirrored(cluster, "a", "ada", world);
  });

  test("carries a large command", async (t) => {
    const client = connect(t, { ...IMPATIENT, url: await slowly(t, { bytesPerSecond: 90_000 }) });
    const world = await client.create<Tally>("tally");
    const input = { n: 1, padding: "x".repeat(900_000) };
    assert.equal(await world.command("append", input), 1);
  });

  test("loads a world although each piece takes longer than the silence allowed", async (t) => {
    const id = await filled("small", 2, "x".repeat(10_000));
    const url = await slowly(t, { bytesPerSecond: 8000 });
    const client = connect(t, { url, user: "ada", pingInterval: 100, silenceTimeout: 400 });
    await assertMirrored(cluster, "a", "ada", await client.resume<Tally>(id));
  });

  for (const buffer of [16_384, 64 << 20]) {
    test(`gives 12 MB of JSON and goes on, through a buffer of ${buffer} bytes`, async (t) => {
      const url = await slowly(t, { bytesPerSecond: 1_200_000, buffer });
      const socket = new WebSocket(socketUrl(url));
      t.after(() => socket.terminate());
      const send = (frame: object) => socket.send(JSON.stringify(frame));
      const frames: { id?: number; view?: { state: Texts } }[] = [];
      const answered = new Promise((resolve, reject) => {
        socket.on("close", (code, why) => reject(new Error(`${code} ${why.toString()}`)));
        socket.on("message", (data: Buffer) => {
          const frame = JSON.parse(data.toString()) as (typeof frames)[number];
          frames.push(frame);
          // One answer has to wait behind the snapshot, and one shows that the socket outlasts it.
          if (frame.id === 2) send({ id: 3, op: "ping" });
          if (frame.view) send({ id: 4, op: "ping" });
          if (frame.id === 4) resolve(undefined);
        });
      });
      await once(socket, "open");
      send({ id: 1, op: "hello", user: "ada" });
      send({ id: 2, op: "world.subscribe", world: "escaped" });
      await answered;
      assert.deepEqual(
        frames.flatMap(({ id }) => id ?? []),
        [1, 2, 3, 4],
      );
      const things = frames.find(({ view }) => view)?.view?.state.things ?? {};
      assert.equal(Object.values(things).join("").length, 2_000_000);
    });
  }

  test("gives 12 MB of JSON over HTTP", async (t) => {
    const response = await fetch(`${await slowly(t, { bytesPerSecond: 1_000_000 })}/v1/world.get`, {
      method: "POST",
      headers: { "X-Tenure-User": "ada" },
      body: JSON.stringify({ world: "escaped" }),
    });
    const { result } = (await response.json()) as { result: { state: Texts } };
    assert.equal(Object.values(result.state.things).join("").length, 2_000_000);
  });

  test("loads a large world in a browser", async (t) => {
    const world = await filled("browsed", 10, "x".repeat(100_000));
    const url = await slowly(t, { bytesPerSecond: 125_000 });
    const browser = await launchBrowser();
    t.after(() => browser.close());
    const { page } = await openTab(browser);
    await page.goto(`${url}/healthz`);
    const bundle = readFileSync(buildPath("web/sdk/tenure.js"), "utf8");
    const length = await page.evaluate(
      async (given) => {
        const file = URL.createObjectURL(new Blob([given.bundle], { type: "text/javascript" }));
        const sdk = (await import(file)) as { Client: typeof Client };
        const client = new sdk.Client({ url: given.url, user: "ada" });
        const { state } = await client.resume<{ state: Texts }>(given.world);
        return Object.values(state.things).join("").length;
      },
      { bundle, url, world },
    );
    assert.equal(length, 1_000_000);
  });
});
