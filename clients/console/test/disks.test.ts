// The console in Chromium, on nodes whose stores are damaged while they are stopped.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Cluster, launchBrowser } from "@tenure/testing";
import type { Browser } from "playwright-core";
import type { Status } from "../src/data/replies.js";
import { card, MARKUP, NOTES, open, shows, signIn } from "./support.js";

/** It does not compress, so a table file has it as it is. */
const NOISE = ["a", "b", "c", "d"]
  .map((seed) => createHash("sha512").update(seed).digest("base64"))
  .join("");

/** Flips a bit in each place where a table file has the text. */
function damageTables(store: string, text: string): void {
  const state = join(store, "state-1");
  let flips = 0;
  for (const name of readdirSync(state).filter((file) => file.endsWith(".sst"))) {
    const bytes = readFileSync(join(state, name));
    for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text), flips++) {
      bytes.writeUInt8(bytes.readUInt8(at) ^ 1, at);
    }
    writeFileSync(join(state, name), bytes);
  }
  assert.ok(flips > 0, "no table file has the text");
}

describe("the console and the nodes' disks", () => {
  let browser: Browser;

  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test("names a single node's damaged world, as text, until it is deleted", async (t) => {
    const cluster = await Cluster.start({ games: { notes: NOTES } });
    t.after(() => cluster.stop());
    const world = MARKUP;
    await cluster.call("a", "world.create", { game: "notes", world }, "ada");
    await cluster.call("a", "world.join", { game: "notes", world }, "ada");
    const input = { key: "noise", value: NOISE };
    await cluster.call("a", "world.command", { world, command: "set", input }, "ada");
    const page = await signIn(await open(t, browser, `${cluster.url()}/console/`));
    const disk = card(page, "Disk of node a");
    const connection = page.getByRole("status", { name: "Connection" });
    await shows(disk, /^DiskSound.* m?s a sync$/);

    await cluster.shutDown("a");
    damageTables(cluster.store("a"), NOISE.slice(20, 60));
    await cluster.heal();
    await shows(disk, /Damaged.*damage in 1 shard\./);
    await shows(disk.getByRole("listitem"), `the world "${world}"`);
    await shows(disk, `Last damagethe world "${world}" in shard`);
    await shows(disk.locator("time"), /\d\d:\d\d:\d\d, (just now|.* ago)/);
    await shows(connection, "Degraded");
    await shows(page.getByRole("main"), "Degraded. Node a has damage in 1 of its shards.");
    assert.equal(await page.getByText("Every world is served").count(), 0);
    await shows(card(page, "Activity"), `Node a found damage: the world "${world}"`);
    assert.equal(await page.locator("marquee, img[src=x]").count(), 0);

    await cluster.call("a", "admin.delete", { world });
    await shows(disk, /^DiskSound.*Last damage/);
    assert.equal(await disk.getByRole("listitem").count(), 0);
    await shows(connection, "Healthy");
  });

  test("tells of a store that was set aside and refilled", async (t) => {
    const cluster = await Cluster.start({ nodes: 3, games: { notes: NOTES } });
    t.after(() => cluster.stop());
    const page = await signIn(await open(t, browser, `${cluster.url()}/console/`));
    const disk = card(page, "Disk of node b");
    await shows(disk, "Sound");

    await cluster.kill("b");
    await disk.waitFor({ state: "detached" });
    writeFileSync(join(cluster.store("b"), "SYNCED"), "damaged");
    await cluster.heal();
    await shows(disk, /Sound.*SYNCED is damaged.*store\.damaged-1.*Repairs1 since/);
    await shows(card(page, "Activity"), "Node b made 1 repair");
    await shows(page.getByRole("status", { name: "Connection" }), "Healthy");
  });

  // A single node is never slow, since it has no peers. So its answers are changed on their way.
  test("says why a disk is slow, and that one is being refilled", async (t) => {
    const cluster = await Cluster.start();
    t.after(() => cluster.stop());
    let change: object = { state: "slow", sync_ms: 240 };
    const page = await open(t, browser, "about:blank");
    await page.route("**/admin.status", async (route) => {
      const json = (await (await route.fetch()).json()) as { result: Status };
      Object.assign(json.result.nodes[0]?.disk ?? {}, change);
      await route.fulfill({ json });
    });
    await page.goto(`${cluster.url()}/console/`);
    await signIn(page);
    await shows(card(page, "Disk of node a"), /Slow.*A sync takes 240 ms, far longer/);

    change = { state: "refilling" };
    await shows(card(page, "Disk of node a"), /Refilling.*set aside/);
    await shows(card(page, "Activity"), "Node a is being refilled");
    await page.unrouteAll({ behavior: "wait" });
  });
});
