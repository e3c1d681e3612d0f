// What the console and `tenure status` say of three nodes that hand over, die and lose their etcd.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test, type TestContext } from "node:test";
import { promisify } from "node:util";
import { ADMIN_TOKEN, buildPath, Cluster, eventually, launchBrowser } from "@tenure/testing";
import type { Browser, Page } from "playwright-core";
import type { Status } from "../src/data/replies.js";
import { card, click, confirm, goTo, NOTES, open, shows, signIn } from "./support.js";

function childrenOf(parent: string): number[] {
  const isChild = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/status`, "utf8").includes(`\nPPid:\t${parent}\n`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter(isChild).map(Number);
}

/** Gives what lists each different text that the page has had there since now. */
async function record(page: Page, selector: string): Promise<() => Promise<string>> {
  const texts = await page.evaluateHandle((place) => {
    const seen = new Set<string | null>();
    new MutationObserver(() => {
      for (const each of Array.from(document.querySelectorAll(place))) seen.add(each.textContent);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
    return seen;
  }, selector);
  return () => texts.evaluate((seen) => [...seen].join("\n"));
}

describe("the console in an outage", () => {
  let cluster: Cluster;
  let browser: Browser;
  const status = () => cluster.call<Status>("a", "admin.status");
  const connection = (page: Page) => page.getByRole("status", { name: "Connection" });
  const visit = async (t: TestContext, route = "") =>
    signIn(await open(t, browser, `${cluster.url()}/console/#/${route}`));

  async function printedStatus(): Promise<string> {
    const words = ["status", "--url", cluster.url(), "--token", ADMIN_TOKEN];
    return (await promisify(execFile)(buildPath("tenure"), words)).stdout;
  }

  before(async () => {
    browser = await launchBrowser();
    cluster = await Cluster.start({ nodes: 3, games: { notes: NOTES } });
  });
  after(async () => {
    await browser.close();
    await cluster.stop();
  });

  test("stays ready while shards are handed over", async () => {
    const seen: Status[] = [];
    const owner = await cluster.ownerOf("any");
    await cluster.call("a", "admin.drain", { node: owner });
    const deadline = Date.now() + 60_000;
    // With no pause between looks, since a handover takes some milliseconds.
    for (let isDone = false; !isDone; assert.ok(Date.now() < deadline, "the drain has no end")) {
      const now = await status();
      seen.push(now);
      isDone = now.ready && now.shards.every((shard) => shard.owner !== owner);
    }
    await cluster.call("a", "admin.drain", { node: owner, undo: true });
    // A machine that is very busy may drop a link, and that is no ordinary drain.
    const failure = seen.findIndex(({ nodes }) => nodes.some(({ up }) => !up));
    const ordinary = failure < 0 ? seen : seen.slice(0, failure);
    const alarms = ordinary.filter(({ health }) => health.state === "not_ready");
    assert.deepEqual(alarms, []);
  });

  test("moves and unpins a shard that has no world", async (t) => {
    const page = await visit(t, "cluster?shard=5");
    const shard = card(page, "Shard 5");
    await shows(shard, "No world is in this shard.");
    await click(shard, "Move");
    const target = await page.getByLabel("To node").inputValue();
    await confirm(page, "Move");
    await shows(shard, new RegExp(`Owner${target}.*Pinned to${target}`));
    await click(shard, "Unpin");
    await confirm(page, "Unpin");
    await eventually("the pin is gone", async () => (await status()).shards[5]?.pinned === null);
    for (const fields of [{ shard: 8 }, { shard: -1 }, { shard: 5, world: "w" }, {}]) {
      const move = cluster.call("a", "admin.move", { ...fields, node: "a" });
      await assert.rejects(move, /"(shard|world)"/);
    }
  });

  test("is degraded while etcd has no majority", async (t) => {
    const page = await visit(t);
    await shows(connection(page), "Healthy");
    const members = ["b", "c"].flatMap((name) =>
      childrenOf(readFileSync(join(cluster.store(name), "../tenure.pid"), "utf8").trim()),
    );
    assert.equal(members.length, 2);
    try {
      for (const pid of members) process.kill(pid, "SIGSTOP");
      await shows(connection(page), "Degraded");
      await shows(page.getByRole("main"), "etcd is unavailable");
      assert.match(await printedStatus(), /ready but degraded.*etcd is unavailable/);
    } finally {
      for (const pid of members) process.kill(pid, "SIGCONT");
    }
    await shows(connection(page), "Healthy");
  });

  test("refuses a move to a node that has died, and does not list it as running", async (t) => {
    await cluster.heal();
    // After the drain and the outage before this, any node may own any shard.
    const shard = 0;
    await cluster.call("a", "admin.move", { shard, node: "a" });
    await eventually("a owns it", async () => (await status()).shards[shard]?.owner === "a");
    await cluster.call("a", "admin.move", { shard, undo: true });
    await eventually(
      "the pin is gone",
      async () => (await status()).shards[shard]?.pinned === null,
    );
    const [page, games] = [await visit(t, `cluster?shard=${shard}`), await visit(t, "games")];
    await shows(card(games, "Game notes"), "Runs onabc");
    const listed = await record(games, ".game .facts");
    await click(card(page, `Shard ${shard}`), "Move");
    await page.getByLabel("To node").selectOption("c");

    await cluster.kill("c");
    await shows(card(page, "Node c"), "Down");
    await click(page.getByRole("dialog"), "Move");
    await shows(page.getByRole("dialog"), /That did not work.*"c" is down/);
    assert.equal((await status()).shards[shard]?.pinned, null);
    await shows(card(games, "Game notes"), "Runs onabDownc");
    assert.doesNotMatch(await listed(), /Runs on\w*c\w*Downc/);
  });

  test("with two nodes down has a gateway, and waits for the outcome of a change", async (t) => {
    await cluster.heal();
    await cluster.call("a", "world.create", { game: "notes", world: "doomed" }, "ada");
    const [drainer, deleter] = [await visit(t), await visit(t, "world?id=doomed")];
    await click(drainer, "Drain node a");
    await click(deleter, "Delete");
    await deleter.getByLabel("Type the world's id").fill("doomed");
    const said = [await record(drainer, ".notice"), await record(deleter, ".notice")];

    await Promise.all([cluster.kill("b"), cluster.kill("c")]);
    await shows(connection(drainer), "Not readythrough node a");
    await click(drainer.getByRole("dialog"), "Drain");
    await click(deleter.getByRole("dialog"), "Delete");
    const printed = await printedStatus();
    assert.match(printed, /is not ready.*node b is down; node c is down/);
    assert.doesNotMatch(printed, /moving/);
    for (const page of [drainer, deleter]) await shows(page.getByRole("dialog"), "No answer yet");

    await cluster.heal();
    await deleter.waitForURL(/#\/worlds$/);
    await drainer.getByRole("dialog").waitFor({ state: "detached" });
    await shows(card(drainer, "Node a"), "Drained");
    await goTo(deleter, "Cluster");
    const [ofDrain = "", ofDelete = ""] = await Promise.all(said.map((texts) => texts()));
    assert.match(ofDrain, /Node a is being drained/);
    assert.match(ofDelete, /The world doomed is deleted/);
    assert.doesNotMatch(ofDrain + ofDelete, /did not work|No gateway answers/);
  });
});
