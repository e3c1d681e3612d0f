// A moderator's work in the console, in Chromium, on one node.
import assert from "node:assert/strict";
import { after, before, describe, test, type TestContext } from "node:test";
import { Cluster, eventually, launchBrowser } from "@tenure/testing";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { BanList, Replay, StoredProfile } from "../src/data/replies.js";
import { connect, found, VILLAGE } from "./admin.js";
import { card, click, confirm, goTo, MARKUP, NOTES, open, shows, signIn } from "./support.js";

describe("a moderator in the console", () => {
  let cluster: Cluster;
  let browser: Browser;
  const dialog = (page: Page) => page.getByRole("dialog");
  const replay = (world: string, to?: number) =>
    cluster.call<Replay>("a", "admin.replay", { world, to });

  async function visit(t: TestContext, route: string, options?: BrowserContextOptions) {
    return signIn(await open(t, browser, `${cluster.url()}/console/#/${route}`, options));
  }

  function play(t: TestContext, world: string, user: string): Promise<Page> {
    const query = new URLSearchParams({ world, user }).toString();
    return open(t, browser, `${cluster.url()}/games/village/?${query}`);
  }

  before(async () => {
    browser = await launchBrowser();
    cluster = await Cluster.start({ folders: [VILLAGE], games: { notes: NOTES } });
  });
  after(async () => {
    await browser.close();
    await cluster.stop();
  });

  test("finds who destroyed a building, bans them and rewinds it, as a player watches", async (t) => {
    const vandal = `mal ${MARKUP}`;
    await found(cluster, { world: "herald" });
    const run = await found(cluster, { world: "town" }, "ada", "bob", vandal);
    await run("ada", "build", { x: 1, name: "mill" });
    const [watcher, theirs] = [await play(t, "town", "ada"), await play(t, "town", vandal)];
    for (const page of [watcher, theirs]) await shows(page, "[mill]");
    const razed = await run(vandal, "raze", { x: 1, name: "mill", tell: "herald" });
    for (let turn = 0; turn < 60; turn++) await run("bob", "spend", { gold: 1 });
    await run("bob", "build", { x: 11, name: "inn" });
    await shows(watcher, "[inn]");

    const page = await visit(t, "worlds");
    const steps = card(page, "Steps");
    await page.getByRole("link", { name: "town" }).click();
    await click(page, "Steps that changed /chunks/0,0");
    await shows(steps.getByRole("listitem").first(), new RegExp(`^${razed} raze.*/mill removed`));
    await click(steps, `${razed} raze`);
    await page.waitForURL(new RegExp(`step=${razed}&path=`));
    await steps.getByRole("link", { name: vandal }).click();

    await click(page, "Ban");
    await page.getByLabel("Reason").fill(MARKUP);
    await confirm(page, "Ban");
    await shows(page.getByRole("main"), /banned.*Banned until .*<marquee>/);
    await shows(theirs, "closed");
    await assert.rejects(connect(t, cluster, vandal).connected(), {
      code: "banned",
      reason: MARKUP,
    });

    await page.goBack();
    await card(page, `Step ${razed}`).waitFor();
    await click(page, "Rewind");
    await shows(card(page, "Undone"), /62 steps to undo.*60 × spend by bob/);
    await shows(card(page, "Differences"), /3 values.*mill.*inn.*treasury40100/);
    await click(page, "Chosen chunks");
    await shows(card(page, "Differences"), '1 value will differ+/chunks/0,0/mill{by: "ada"}');
    await shows(card(page, "Not turned back"), /profiles.*mal <img.*razed to herald.*1 award/);
    assert.equal(await watcher.textContent("#buildings"), "[inn]");
    await confirm(page, "Rewind");
    await shows(watcher, "[inn, mill]");
    await shows(card(page, "State"), "treasury40");

    await run("bob", "spend", { gold: 1 });
    await click(page.getByRole("status").filter({ hasText: "Rewound 1 chunk" }), "Undo");
    await shows(card(page, "Undone"), "1 step to undo");
    await confirm(page, "Rewind");
    await shows(watcher, "[inn]");
    await shows(card(page, "State"), "treasury39");

    await goTo(page, "Users");
    await shows(card(page, "Bans"), vandal + MARKUP);
    await click(card(page, "Bans"), "Unban");
    await confirm(page, "Unban");
    await shows(page, "Nobody is banned");
    await connect(t, cluster, vandal).connected();
  });

  test("goes to a step by number and by time, and rewinds the whole world to it", async (t) => {
    const run = await found(cluster, { world: "farm" }, "fay");
    const early = await run("fay", "spend", { gold: 1 });
    const { time } = (await replay("farm", early)).step;
    await eventually("that second is over", () => Date.now() > time - (time % 1000) + 1010);
    const late = await run("fay", "spend", { gold: 2 });
    await run("fay", "spend", { gold: 4 });

    const page = await visit(t, "world?id=farm", { timezoneId: "Asia/Kolkata" });
    const enter = async (label: string, text: string) => {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press("Enter");
    };
    await enter("Go to step", String(late));
    await shows(card(page, "State"), "treasury97");
    await enter("Go to step", "999");
    await shows(card(page, "Missing step"), "no step 999");
    await enter("Go to time", "2020-01-01T00:00");
    await card(page, "Step 0").waitFor();
    const local = new Date(time + 5.5 * 3_600_000).toISOString();
    await enter("Go to time", local.slice(0, 19).replace(/:00$/, ""));
    await card(page, `Step ${early}`).waitFor();

    await click(page, "Rewind");
    await shows(card(page, "Differences"), "/state/treasury9399");
    await click(page, "Chosen chunks");
    await dialog(page).getByRole("textbox").fill(MARKUP);
    await shows(dialog(page), "This rewind cannot be made");
    assert.ok(await dialog(page).getByRole("button", { name: "Rewind" }).isDisabled());
    await click(page, "Whole world");
    await page.getByLabel("Back to").selectOption(String(early - 1));
    await shows(card(page, "Differences"), "/state/treasury93100");
    await confirm(page, "Rewind");
    await shows(card(page, "State"), "treasury100");

    // Any later visit can undo it, from its step.
    await goTo(page, "Worlds");
    await page.getByRole("link", { name: "farm" }).click();
    await click(card(page, `Step ${late + 2}`), "Undo");
    await confirm(page, "Rewind");
    await shows(card(page, "State"), "treasury93");
  });

  test("follows a link although the chosen step has yet to reach the URL", async (t) => {
    const run = await found(cluster, { world: "ford" }, "flo");
    const spent = await run("flo", "spend", { gold: 1 });
    const page = await visit(t, "world?id=ford");
    await card(page, "Steps")
      .getByRole("button", { name: `${spent} spend` })
      .evaluate((step: HTMLElement) => {
        step.click();
        // The page is busy until the URL's timer is due, so that runs between click and `hashchange`.
        setTimeout(() => document.querySelector<HTMLElement>('nav a[href="#/users"]')?.click());
        const due = performance.now() + 500;
        while (performance.now() < due);
      });
    await card(page, "Bans").waitFor();
    assert.equal(new URL(page.url()).hash, "#/users");
  });

  test("lists a value's steps from the newest, and keeps up with the world", async (t) => {
    const run = await found(cluster, { world: "mint" }, "gus");
    const oldest = await run("gus", "spend", { gold: 1 });
    for (let turn = 0; turn < 54; turn++) await run("gus", "spend", { gold: 1 });
    const page = await visit(t, "world?id=mint");
    const steps = card(page, "Steps");
    await click(page.getByRole("list", { name: "Changes" }), "/state/treasury");
    await shows(steps, "Earlier steps");
    await run("gus", "build", { x: 0, name: "hut" });
    await run("gus", "spend", { gold: 40 });
    await shows(steps.getByRole("listitem").first(), /spend.* 5$/);
    assert.doesNotMatch(await steps.innerText(), /build/);
    await click(steps, "Earlier steps");
    await shows(steps, new RegExp(`${oldest} spend.*engine.create.*100`));
    await page.getByLabel("By path").fill("chunks/0,0/hut");
    await shows(steps.getByRole("list").first(), /^\d+ buildgus[^a-z]*\{by: "gus"\}$/);
  });

  test("edits a profile while its player plays, and overwrites nothing unseen", async (t) => {
    const run = await found(cluster, { world: "mine" }, "hal");
    const stored = () =>
      cluster.call<StoredProfile>("a", "admin.profile", { user: "hal", game: "village" });
    const page = await visit(t, "users");
    await page.getByLabel("User id").fill(" hal ");
    await click(page, "Open");
    const [profile, json] = [card(page, "Profile hero"), page.getByLabel("Profile as JSON")];
    await shows(profile, /In mine.*gold10.*speed1\.0/);
    await click(profile, "Edit");
    const text = await json.inputValue();
    await json.fill("[1]");
    await click(profile, "Save");
    await shows(profile, "a profile is an object");

    const title = `"title": "${MARKUP}", "id": 9007199254740993`;
    await json.fill(text.replace('"gold": 10', `"gold": 99, ${title}`));
    await run("hal", "build", { x: 0, name: "hut" });
    await run("hal", "raze", { x: 0, name: "hut" });
    await click(profile, "Save");
    await shows(dialog(page), /\/gold1099.*put out of it/);
    await click(dialog(page), "Save");
    await shows(dialog(page), /\/gold1599.*\/gold changed meanwhile/);
    assert.equal((await stored()).data?.gold, 15);
    await confirm(page, "Save");
    await shows(profile, /In no world.*gold99id9007199254740993speed1\.0title"<img.*visits1/);

    await click(profile, "Edit");
    await json.fill((await json.inputValue()).replace('"axe"', '"saw"'));
    await click(profile, "Save");
    await confirm(page, "Save");
    await shows(profile, /"saw".*id9007199254740993/);
  });

  test("sees a guest's worlds, account and chat, removes a message, and kicks them", async (t) => {
    const { user } = await cluster.call<{ user: string }>("a", "auth.guest");
    const run = await found(cluster, { game: "notes", world: MARKUP }, user, "ivy");
    await run(user, "set", { key: "k", value: MARKUP });
    const say = (body: string, by: string) =>
      cluster.call("a", "chat.send", { world: MARKUP, channel: "all", body }, by);
    for (const body of ["hello", MARKUP, "spam"]) await say(body, user);
    await say("please stop", "ivy");
    const guest = connect(t, cluster, user);
    await guest.connected();

    const page = await visit(t, `world?id=${encodeURIComponent(MARKUP)}`);
    const chat = card(page, "Chat");
    const remove = async (text: string) => {
      const line = chat
        .getByRole("listitem")
        .filter({ has: page.getByText(text, { exact: true }).and(page.locator("p")) });
      await click(line, "Remove");
      await confirm(page, "Remove");
      await line.waitFor({ state: "detached" });
    };
    await click(page, "Read the chat");
    await shows(chat, /ivy.*please stop.*spam.*hello/);
    await remove("spam");
    await card(page, "Members").getByRole("link", { name: user }).click();

    await shows(page, "They have no profile");
    await click(page, "Search");
    await shows(card(page, "Accounts"), `${user}guest`);
    await shows(card(page, "Latest steps"), `value: "${MARKUP}"`);
    assert.equal(await chat.getByRole("listitem").count(), 2);
    await remove(MARKUP);

    await click(page, "Kick out");
    await confirm(page, "Kick");
    await shows(card(page, "Worlds"), "not a member");
    await eventually("their socket is closed", () => guest.status.state === "closed");
    assert.deepEqual((await replay(MARKUP)).members, ["ivy"]);
    await click(page, "Ban");
    await page.getByLabel("Length").selectOption("For ever");
    await confirm(page, "Ban");
    assert.equal((await cluster.call<BanList>("a", "admin.bans", { user })).bans[0]?.until, null);
    await click(page, "Unban");
    await confirm(page, "Unban");

    await page.getByRole("link", { name: "Their steps" }).click();
    await shows(card(page, "Steps"), /engine\.leave.*set.*engine\.join/);
    await page.getByRole("link", { name: "Join", exact: true }).click();
    await click(page, "Join");
    const heard = card(card(page, "Player ada"), "Chat");
    await shows(heard, /hello.*please stop/);
    await cluster.call("a", "admin.remove_message", { world: MARKUP, channel: "all", seq: 1 });
    await shows(heard.getByRole("list"), /^ivy please stop$/);
  });

  test("runs a game's queries, as nobody and as a member", async (t) => {
    await found(cluster, { world: "bank" }, "jo");
    const page = await visit(t, "world?id=bank");
    const queries = card(page, "Queries");
    const ask = async (query: string, input: string, user: string, answer: string | RegExp) => {
      await queries.getByLabel("Query").selectOption(query);
      await queries.getByLabel("Input").fill(input);
      await queries.getByLabel("As user").fill(user);
      await click(queries, "Run");
      await shows(queries, answer);
    };
    await ask("treasury", '{"times": 2.0}', "", "treasury200.0");
    await ask("treasury", "{times", "", "not JSON");
    await ask("purse", "", "jo", /gold10.*"axe"/);
    await ask("purse", "", "nobody", "not_member");
  });
});
