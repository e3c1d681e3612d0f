// The console's page of failures, in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Cluster, launchBrowser } from "@tenure/testing";
import { card, MARKUP, open, shows, signIn } from "./support.js";

const POST = `return {
  id = "post",
  on_message = function(world, from, name) world.state.got = name end,
  on_wake = function() error("a broken bell") end,
  commands = {
    send = function(world, user, input) world:send("later", input.name, { gold = 30 }) end,
    ring = function(world) world:wake_at(0, "bell") end,
  },
}`;

test("the console lists failures as text, and retries and discards them", async (t) => {
  const browser = await launchBrowser();
  const cluster = await Cluster.start({ games: { post: POST } });
  t.after(() => cluster.stop());
  const inTown = { game: "post", world: "town" };
  await cluster.call("a", "world.create", inTown, "ada");
  await cluster.call("a", "world.join", inTown, "ada");
  const page = await signIn(await open(t, browser, `${cluster.url()}/console/#/failures`));
  t.after(() => browser.close());
  await shows(page.getByRole("main"), /No failed work is waiting/);

  const input = { name: MARKUP };
  await cluster.call("a", "world.command", { world: "town", command: "send", input }, "ada");
  const message = card(page, "Failure town/1");
  await shows(message, /to later.*gold.*30.*no on_undelivered/s);
  assert.ok((await message.textContent())?.includes(MARKUP));
  await cluster.call("a", "world.command", { world: "town", command: "ring" }, "ada");
  await shows(card(page, "Errors in on_wake of post, on node a"), /1 error.*a broken bell/s);

  await cluster.call("a", "world.create", { game: "post", world: "later" }, "ada");
  for (const [id, verb] of [
    ["town/1", "Retry"],
    ["town/2", "Discard"],
  ] as const) {
    await card(page, `Failure ${id}`).getByRole("button", { name: verb }).click();
    await page.getByRole("dialog").getByRole("button", { name: verb }).click();
    await card(page, `Failure ${id}`).waitFor({ state: "detached" });
  }
  await shows(page.getByRole("main"), /No failed work is waiting/);
});
