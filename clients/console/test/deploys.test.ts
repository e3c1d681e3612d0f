// A folder of games that is deployed as one, and going back to it by the subcommand and the console.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Cluster, eventually, launchBrowser } from "@tenure/testing";
import type { Deploy } from "../src/data/replies.js";
import { found, tenure } from "./admin.js";
import { card, click, confirm, MARKUP, open, shows, signIn } from "./support.js";

const IDS = ["cave", "town"];

function rules(id: string, version = 1): string {
  return `local season = require("shared.season")
return {
  id = "${id}",
  version = ${version},
  migrate = function() end,
  commands = { mark = function(world) world.state.marked = season end },
  queries = { season = function() return season end },
}`;
}

describe("deploys", () => {
  let cluster: Cluster;
  const folder = mkdtempSync(join(tmpdir(), "tenure-test-"));
  const deploys = async () =>
    (await cluster.call<{ deploys: Deploy[] }>("a", "admin.deploys")).deploys;

  function deploy(season: string, name: string, town = rules("town")): Promise<string> {
    writeFileSync(join(folder, "shared/season.lua"), `return "${season}"`);
    writeFileSync(join(folder, "cave.lua"), rules("cave"));
    writeFileSync(join(folder, "town.lua"), town);
    return tenure(cluster, "deploy", folder, "--name", name);
  }

  /** What the code of each game says. */
  function seasons(): Promise<string> {
    const ask = (world: string) =>
      cluster.call<{ value: string }>("a", "world.query", { world, query: "season" });
    return Promise.all(IDS.map(ask)).then((all) => all.map(({ value }) => value).join(" "));
  }

  before(async () => {
    mkdirSync(join(folder, "shared"));
    cluster = await Cluster.start({ nodes: 3 });
    await deploy("spring", "launch");
    for (const game of IDS) await found(cluster, { game, world: game }, "ada");
  });
  after(async () => {
    await cluster.stop();
    rmSync(folder, { recursive: true });
  });

  test("a folder goes out whole or not at all", async () => {
    await assert.rejects(deploy("summer", "broken", "return {"), /town\.lua:1/);
    await assert.rejects(deploy("summer", "twins", rules("cave")), /cave/);
    await assert.rejects(deploy("summer", "launch"), /has the name "launch"/);
    await assert.rejects(deploy("summer", "12"), /"name"/);
    assert.equal(await seasons(), "spring spring");
    assert.equal((await deploys()).length, 1);

    const printed = await deploy("summer", MARKUP);
    assert.match(printed, /^cave .* runs on a, b, c \(deploy 2\)\ntown .* \(deploy 2\)\n$/);
    assert.equal(await seasons(), "summer summer");
    assert.match(await deploy("summer", MARKUP), /deployed already/);
    assert.equal((await deploys()).length, 2);
  });

  test("a rollback by name brings the code back and keeps the data, without a node", async () => {
    await cluster.call("a", "world.command", { world: "town", command: "mark" }, "ada");
    await cluster.kill("c");
    await assert.rejects(tenure(cluster, "rollback", "never"), /no deploy "never"/);
    await tenure(cluster, "rollback", "launch");
    assert.equal(await seasons(), "spring spring");
    const { state } = await cluster.call<{ state: object }>("a", "admin.inspect", {
      world: "town",
    });
    assert.deepEqual(state, { marked: "summer" });
    assert.match(
      await tenure(cluster, "rollback"),
      /1 +launch .* yes .*\n *2 .* no .*\n *3 +\(as 1\) .* yes/,
    );
    await cluster.heal();
  });

  test("the console goes back to one, and across a version only by force", async (t) => {
    const browser = await launchBrowser();
    const page = await signIn(await open(t, browser, `${cluster.url()}/console/#/games`));
    t.after(() => browser.close());
    const row = (text: string) => card(page, "Deploys").getByRole("row").filter({ hasText: text });
    await click(row(MARKUP), "Go back");
    await confirm(page, "Go back");
    await shows(row(MARKUP), "runs");
    await eventually("the games run that code", async () => (await seasons()) === "summer summer");

    await deploy("autumn", "second", rules("town", 2));
    assert.equal(await seasons(), "autumn autumn");
    await assert.rejects(tenure(cluster, "rollback", "launch"), /version 2/);
    await click(row("launch"), "Go back");
    await click(page.getByRole("dialog"), "Go back");
    await shows(page.getByRole("dialog"), /did not work.*migrated to version 2/);
    assert.equal(await seasons(), "autumn autumn");
    await page.getByLabel("Force it").check();
    await confirm(page, "Go back");
    await shows(card(page, "Game town"), "version 1");
    await shows(row("launch"), "runs");
  });

  test("a deploy does not rename a profile unless it is forced", async () => {
    const saving = (profile: string) =>
      rules("town", 2).replace("version =", `profile = "${profile}", version =`);
    await deploy("winter", "heroes", saving("hero"));
    await assert.rejects(deploy("winter", "knights", saving("knight")), /lose sight of .*"hero"/);
  });
});
