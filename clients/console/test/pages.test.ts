// Each page of the console in Chromium, on one node.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test, type TestContext } from "node:test";
import { Cluster, eventually, launchBrowser } from "@tenure/testing";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { WorldsPage } from "../src/data/replies.js";
import {
  card,
  click,
  confirm,
  goTo,
  MARKUP,
  NOTES,
  open,
  shows,
  signIn,
  worldLink,
} from "./support.js";

/** It has no timers, so a slow machine changes nothing. */
const DUEL = `
return {
  id = "duel",
  match = { seats = 2, timeout = 0 },
  sessions = { reconnect = "manual", connect_within = 600000 },
  legal_moves = function() return { { command = "wave", input = { hand = "left" } } } end,
  commands = { wave = function(world, _, input) world.state.hand = input.hand world:end_turn() end },
}`;

describe("the console's pages", () => {
  let cluster: Cluster;
  let browser: Browser;

  async function visit(t: TestContext, route: string, options?: BrowserContextOptions) {
    return signIn(await open(t, browser, `${cluster.url()}/console/#/${route}`, options));
  }

  /** Makes a world that ada has joined, and gives what runs a command in it. */
  async function create(world: string, fields: object = {}) {
    await cluster.call("a", "world.create", { game: "notes", world, ...fields }, "ada");
    await cluster.call("a", "world.join", { game: "notes", world }, "ada");
    return async (command: string, input: unknown, user = "ada") =>
      (await cluster.call<{ seq: number }>("a", "admin.command", { world, command, input, user }))
        .seq;
  }

  async function exported(page: Page): Promise<string> {
    const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Export")]);
    return readFileSync(await download.path(), "utf8");
  }

  before(async () => {
    browser = await launchBrowser();
    cluster = await Cluster.start({ games: { notes: NOTES, duel: DUEL } });
  });
  after(async () => {
    await browser.close();
    await cluster.stop();
  });

  test("metrics chart what players do", async (t) => {
    const run = await create("busy");
    const page = await visit(t, "metrics");
    await shows(card(page, "Memory"), /a [\d.]+ MiB/);
    await run("add", { amount: 1 });
    await assert.rejects(run("add", { amount: 7 }));
    await shows(card(page, "By operation"), /admin\.command[\d.]+2/);
    await shows(card(page, "By error"), "refused");
    await click(page, "5 min");
    for (const chart of [
      /^Requests a second, at most (?!0\. )/,
      /^Commit latency, at most (?!0 )/,
    ]) {
      await page.getByRole("img", { name: chart }).waitFor();
    }
  });

  test("games show their versions and commands", async (t) => {
    const page = await visit(t, "games");
    const game = card(page, "Game notes");
    await shows(game, /version 3.*from the folder.*amount integer, 1 to 9/);
    const files = { "notes.lua": NOTES.replace("version = 3", "version = 4") };
    const { hash } = await cluster.call<{ hash: string }>("a", "admin.deploy", { files });
    await shows(game, new RegExp(`version 4.*${hash}`));
  });

  test("worlds are paged and searched and filtered", async (t) => {
    for (let number = 100; number < 160; number++) {
      const label = number === 155 ? MARKUP : "plain";
      await cluster.call(
        "a",
        "world.create",
        { game: "notes", world: `list-${number}`, label },
        "ada",
      );
    }
    const page = await visit(t, "worlds?search=list-");
    const list = card(page, "Worlds");
    await shows(list, /list-100.*list-149.*Page 1 · 50 worlds/);
    await click(page, "Next");
    await shows(list, /list-150.*Page 2 · 10 worlds/);
    await page.getByRole("link", { name: "list-151" }).click();
    await shows(page.getByRole("heading", { level: 1 }), "list-151");
    await page.goBack();
    await shows(list, /list-150.*Page 2 · 10 worlds/);
    await click(page, "Previous");
    await shows(list, /list-100.*Page 1/);

    await page.getByRole("searchbox").fill("MARQUEE");
    await shows(list, /Page 1 · 1 world(?!s)/);
    await shows(list, MARKUP);
    await page.getByLabel("Game").selectOption("duel");
    await shows(list, "No world matches");
    await page.getByLabel("Game").selectOption("notes");
    await page.getByRole("link", { name: "list-155" }).click();
    await shows(page.getByRole("heading", { level: 1 }), "list-155");
    await shows(page, MARKUP);
    await page.goBack();
    assert.equal(await page.getByLabel("Search ids and labels").inputValue(), "MARQUEE");
  });

  test("searches ignore spaces around the text, and case in any script", async (t) => {
    const run = await create("Ärger", { label: "Straße ΟΔΟΣ Привет" });
    await run("set", { key: "Größe", value: "E\u0301te\u0301" });
    for (const search of [" äRGER\t", "a\u0308rger", "STRASSE", "οδος", "σ пРИВЕТ\u00a0"]) {
      const { worlds } = await cluster.call<WorldsPage>("a", "admin.worlds", { search });
      assert.deepEqual(
        worlds.map(({ world }) => world),
        ["Ärger"],
        search,
      );
    }
    const page = await visit(t, "worlds");
    await page.getByRole("searchbox").fill("  привет ");
    await shows(card(page, "Worlds"), /Ärger.*Page 1 · 1 world(?!s)/);
    await page.getByRole("link", { name: "Ärger" }).click();
    for (const search of [" GRÖSSE ", "éTÉ"]) {
      await page.getByLabel("Find a key or value").fill("nothing");
      await shows(card(page, "State"), "No key or value");
      await page.getByLabel("Find a key or value").fill(search);
      await shows(card(page, "State"), "/state/notes/Größe");
    }
  });

  test("a change deep in a long value is shown, and lists say how they count", async (t) => {
    const run = await create("long");
    const filler = "word ".repeat(60);
    for (const end of ["old", "new"]) await run("set", { key: "k", value: [1, filler + end] });
    const page = await visit(t, "world?id=long");
    const changes = page.getByRole("list", { name: "Changes" });
    await shows(changes, /\/state\/notes\/k\/1….*old"….*new"/);
    await click(changes, "in full");
    await shows(changes, `before"${filler}old"after"${filler}new"`);
    await shows(page.getByRole("region", { name: /^Step \d/ }), "from 1 in Lua");
    await card(page, "State")
      .getByRole("button", { name: /^k2 items|^k 2 items/ })
      .click();
    await shows(card(page, "State"), "from 0; Lua counts from 1");
  });

  test("a link to a step that is not retained says so, and shows no other", async (t) => {
    // The steps of a world that is made again go on from the old one's.
    const gone = await (await create("again"))("add", { amount: 1 });
    await cluster.call("a", "admin.delete", { world: "again" });
    await create("again");
    const page = await visit(t, "worlds");
    const step = page.getByRole("region", { name: /^Step \d/ });
    const said = {
      abc: "The link names no step",
      9999: "There is no step 9,999 yet",
      [`0${gone}`]: `Step ${gone} is no longer kept`,
    };
    for (const [seq, text] of Object.entries(said)) {
      await page.goto(`${cluster.url()}/console/#/world?id=again&step=${seq}`);
      await shows(card(page, "Missing step"), text);
      assert.equal(await step.or(card(page, "State")).count(), 0);
    }
    await click(page, "Show the oldest");
    await shows(step, "engine.create");
  });

  test("a world's slider shows who did what and what changed", async (t) => {
    const world = `a/b?c&d#${MARKUP}`;
    const run = await create(world, { tags: [MARKUP] });
    await cluster.call("a", "world.join", { game: "notes", world }, MARKUP);
    const early = await run("add", { amount: 2 });
    await run("add", { amount: 3 }, MARKUP);
    await run("set", { key: MARKUP, value: MARKUP });

    const page = await visit(t, `world?id=${encodeURIComponent(world)}`);
    const [state, changes] = [card(page, "State"), page.getByRole("list", { name: "Changes" })];
    await shows(card(page, "About"), /notesversion [34].*2 of 8/);
    await shows(state, `${MARKUP}"${MARKUP}"`);
    await run("add", { amount: 4 });
    await shows(state, "count9");

    await page.getByRole("slider").fill(String(early));
    await shows(card(page, `Step ${early}`), "ada ran add");
    await shows(state, "count2");
    await page.keyboard.press("ArrowRight");
    await shows(card(page, `Step ${early + 1}`), `${MARKUP} ran add`);
    await shows(changes, /\/state\/count25.*eventadded/);
    await page.waitForURL(new RegExp(`step=${early + 1}$`));

    await state.getByRole("button", { name: /^state/ }).click();
    await state.getByText("count", { exact: true }).waitFor({ state: "detached" });
    await page.getByLabel("By user").fill(MARKUP);
    const steps = card(page, "Steps").getByRole("listitem");
    await eventually("one user's steps are listed", async () => (await steps.count()) === 2);
    await click(page, "Live");
    await shows(card(page, `Step ${early + 3}`), "ada ran add");
  });

  test("a large world is drawn in part and exported whole and then deleted", async (t) => {
    const run = await create("large");
    for (let from = 0; from < 20_000; from += 5000) await run("fill", { from, to: from + 4999 });
    await run("dig", { chunks: 70, depth: 1 });
    const page = await visit(t, "world?id=large");
    const state = card(page, "State");
    for (const name of [/^notes/, "k10000 … k19999", "k12300 … k12399"]) {
      await state.getByRole("button", { name }).click();
    }
    await shows(state, "k1234512345");
    assert.ok((await state.getByRole("listitem").count()) < 400);
    await run("dig", { chunks: 1, depth: 2 });
    await shows(page.getByRole("list", { name: "Changes" }), /\/chunks\/1,0.*1.*2/);
    await click(page, "Next chunks");
    await shows(state, "chunks6 keys");
    await page.getByLabel("Find a key or value").fill("k19999");
    await shows(state, "/state/notes/k1999919999");

    const whole = JSON.parse(await exported(page)) as { chunks: object; state: { notes: object } };
    const sizes = [whole.chunks, whole.state.notes].map((map) => Object.keys(map).length);
    assert.deepEqual(sizes, [70, 20_000]);

    await click(page, "Delete");
    // As when a step that was chosen a moment before reaches the URL.
    await page.evaluate(() => history.replaceState(null, "", `${location.hash}&step=1`));
    await page.getByLabel("Type the world's id").fill("larg");
    assert.ok(await page.getByRole("dialog").getByRole("button", { name: "Delete" }).isDisabled());
    await page.getByLabel("Type the world's id").fill("large");
    await confirm(page, "Delete");
    await page.waitForURL(/#\/worlds$/);
    await assert.rejects(cluster.call("a", "admin.inspect", { world: "large" }));
    await page.goto(`${cluster.url()}/console/#/world?id=large`);
    await shows(page, "There is no such world");
  });

  test("the playground's users send commands and see events and chat", async (t) => {
    const page = await visit(t, "playground?game=notes");
    const [ada, other] = [card(page, "Player ada"), card(page, `Player ${MARKUP}`)];
    await click(page, "Create and join");
    await ada.waitFor();
    await page.getByLabel("User", { exact: true }).fill(MARKUP);
    await click(page, "Join");

    await other.getByLabel(/^amount/).fill("4");
    await other.getByLabel("mood").selectOption('"loud"');
    await click(other, "Send");
    await shows(card(other, "Replies and events"), "replyadd {count: 4}");
    await shows(card(ada, "Replies and events"), `eventadded {by: "${MARKUP}", mood: "loud"}`);
    await shows(card(ada, "View"), "count4");
    for (const [amount, answer] of Object.entries({ 7: "unlucky", 10: "bad_request" })) {
      await ada.getByLabel(/^amount/).fill(amount);
      await page.keyboard.press("Enter");
      await shows(card(ada, "Replies and events"), answer);
    }

    await ada.getByRole("combobox", { name: "Command" }).selectOption("set");
    await ada.getByLabel("Input as JSON").fill("{key");
    await click(ada, "Send");
    await shows(ada.getByRole("alert"), "not JSON");
    await ada
      .getByLabel("Input as JSON")
      .fill('{"key": "__proto__", "value": [9007199254740993, 1.0]}');
    await click(ada, "Send");
    await shows(card(other, "View"), "{__proto__: [9007199254740993, 1]}");

    await ada.getByLabel("Chunks to watch").fill("2,0");
    await page.keyboard.press("Enter");
    const world = await worldLink(ada).innerText();
    await cluster.call("a", "admin.command", {
      world,
      command: "dig",
      input: { chunks: 3, depth: 5 },
    });
    await shows(card(ada, "View"), "chunks1 key2,01 key{depth: 5}");

    const tooLong = "x".repeat(9000);
    await other.getByLabel("Message").fill(tooLong);
    await click(other, "Say");
    await shows(card(other, "Replies and events"), "errorchat");
    assert.equal(await other.getByLabel("Message").inputValue(), tooLong);
    await other.getByLabel("Message").fill(MARKUP);
    await click(other, "Say");
    await shows(card(ada, "Chat"), `${MARKUP} ${MARKUP}`);
    assert.equal(await page.locator("marquee").count(), 0);
    await click(other, "Leave");
    await shows(card(ada, "View"), 'members1 item["ada"]');

    await worldLink(ada).click();
    const text = await exported(page);
    assert.ok(text.includes('"__proto__":[9007199254740993,1.0]') && text.includes(MARKUP));
  });

  test("a match is played by its legal moves and paused and resumed", async (t) => {
    const page = await visit(t, "playground?game=duel");
    for (const user of ["ada", "bob"]) {
      await click(page, "Join");
      await card(page, `Player ${user}`).waitFor();
    }
    const ada = card(page, "Player ada");
    await click(ada.getByRole("group", { name: "Legal moves" }), 'wave {hand: "left"}');
    await shows(card(page, "Player bob"), /their turn.*hand"left"/);
    await click(card(page, "Player bob"), "Disconnect");
    await shows(card(ada, "View"), "away1 key{bob:");

    await worldLink(ada).click();
    await click(page, "Pause");
    await confirm(page, "Pause");
    await shows(page.getByRole("heading", { level: 1 }), "paused");
    await click(page, "Resume");
    await confirm(page, "Resume");
    await shows(card(page, "Steps"), /engine\.resume.*engine\.pause/);
  });

  test("every page fits a phone and follows the system's colours", async (t) => {
    const world = "w".repeat(100);
    await create(world, { label: "l".repeat(60) });
    const page = await visit(t, "cluster", { viewport: { width: 360, height: 740 } });
    const fits = async (text: string) => {
      await shows(page.getByRole("main"), text);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, text);
    };
    await fits("Disk free");
    const pages = {
      Metrics: "Commit latency",
      Games: "Slots",
      Users: "Nobody is banned",
      Worlds: "Page 1",
    };
    for (const [name, text] of Object.entries(pages)) await goTo(page, name).then(() => fits(text));
    await page.goto(`${cluster.url()}/console/#/world?id=${world}`);
    await fits("engine.create");
    await card(page, "Members").getByRole("link").click();
    await click(page, "Search");
    await fits("Latest steps");
    await page.goBack();
    await page.getByRole("link", { name: "Join", exact: true }).click();
    await click(page, "Join");
    await fits("Replies and events");

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  });
});
