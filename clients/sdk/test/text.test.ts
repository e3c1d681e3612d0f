// Unusual but valid text, on every way from one client to another's mirror.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { Value } from "@tenure/client";
import { Cluster, eventually, Random } from "@tenure/testing";
import { assertMirrored, connect, TALLY, upTo, type Tally } from "./support.js";

/** `copy` reads each key and text in Lua, and writes it back one entry at a time. */
const SCRIBE = `
local function copy(from, to)
  for key, value in pairs(from) do
    if type(value) == "table" then
      to[key] = {}
      copy(value, to[key])
    else
      to[key] = (value .. "!"):sub(1, -2)
    end
  end
end
return {
  id = "scribe",
  relay = true,
  feeds = { "notes" },
  init = function(world) world.state.things = {} end,
  commands = {
    copy = function(world, user, input)
      copy(input, world.state.things)
      world:emit("copied", input)
    end,
  },
}`;

const WORDS = [
  ...["__proto__", "constructor", "toString", "length", "then", "toJSON", "hasOwnProperty"],
  ...["", "-", "*", "/", "~", "~0", "~1", "~01", "a/b", "0", "1", "01", "-0", "1e3", "4294967295"],
  ...["\ufeff", "\ufeff\ufeff", "\ufeff_proto", "\ufeff__proto__", "null", "$&", "%00"],
];
const CHARACTERS = [
  ...[0, 1, 9, 10, 13, 0x1f, 0x20, 0x22, 0x2f, 0x5c, 0x7e, 0x7f, 0x80, 0x85, 0xa0, 0xc1, 0xe9],
  ...[0x301, 0x7ff, 0x800, 0x200d, 0x2028, 0x202e, 0xd7ff, 0xe000, 0xfeff, 0xfffd, 0xfffe],
  ...[0xffff, 0x10000, 0x1f600, 0x10ffff],
].map((code) => String.fromCodePoint(code));
/** Around each length at which MessagePack, its library or the socket changes its ways. */
const LENGTHS = [1, 2, 9, 16, 17, 31, 32, 50, 51, 67, 200, 201, 255, 256, 4097, 8200];

function textOf(random: Random, longest = Infinity): string {
  if (random.below(4) === 0) return random.pick(WORDS);
  const length = random.pick(LENGTHS.filter((each) => each <= longest));
  const filler = random.below(2) === 0 ? ["a"] : CHARACTERS;
  const first = random.below(3) === 0 ? "\ufeff" : random.pick(CHARACTERS);
  return first + Array.from({ length: length - 1 }, () => random.pick(filler)).join("");
}

function mapOf(random: Random, depth: number): Record<string, Value> {
  const item = () => (depth > 1 && random.below(2) ? mapOf(random, depth - 1) : textOf(random));
  return Object.fromEntries(upTo(1 + random.below(3)).map(() => [textOf(random, 256), item()]));
}

describe("unusual text", () => {
  let cluster: Cluster;

  before(async () => {
    cluster = await Cluster.start({ games: { tally: TALLY, scribe: SCRIBE } });
  });
  after(() => cluster.stop());

  test("comes back from a command, whatever it starts with and however long it is", async (t) => {
    const world = await connect(t, { url: cluster.url(), user: "ada" }).create<Tally>("tally");
    for (const start of [...CHARACTERS, ...WORDS]) {
      const texts = [0, ...LENGTHS, 65_536].map((length) => start + "x".repeat(length));
      const value = Object.fromEntries(texts.map((text) => [text, text]));
      assert.deepEqual((await world.command("echo", { value })).value, value);
    }
  });

  test("reaches a mirror by patches and by a snapshot as it was stored", async (t) => {
    const random = new Random(1);
    const as = (user: string) => connect(t, { url: cluster.url(), user });
    const writer = await as("ada").create<Tally>("tally");
    const reader = await as("bob").join<Tally>("tally", { world: writer.id });
    const heard = new Map<string, Value | undefined>();
    reader.onChange("state/things/*", ({ key, value }) => {
      if (value === undefined) heard.delete(key);
      else heard.set(key, value);
    });
    const keys = [...WORDS, ...upTo(20).map(() => textOf(random, 256))];
    const stored = new Map<string, Value>();
    for (const step of upTo(300)) {
      const key = random.pick(keys);
      const value = [undefined, textOf(random), mapOf(random, 2), [textOf(random)]][step % 4];
      if (value === undefined) stored.delete(key);
      else stored.set(key, value);
      await writer.command("set", { key, value });
      assert.deepEqual(writer.state.things, Object.fromEntries(stored), `step ${step}`);
    }
    await reader.until(() => reader.seq === writer.seq);
    assert.deepEqual(heard, stored);
    await assertMirrored(cluster, "a", "bob", reader);
    await cluster.kill("a");
    await cluster.heal();
    assert.deepEqual((await as("bob").resume<Tally>(writer.id)).state, writer.state);
  });

  test("passes through rules, events, feeds, chat, presence and the relay", async (t) => {
    const random = new Random(2);
    const [user, id] = ["\ufeff" + "é".repeat(110), "\ufeff/~" + "w".repeat(220)];
    const as = (name: string) => connect(t, { url: cluster.url(), user: name });
    const writer = await as(user).create("scribe", { world: id });
    const reader = await as("__proto__").join("scribe", { world: id });
    assert.deepEqual([writer.id, new Set(reader.members)], [id, new Set([user, "__proto__"])]);
    const [presence, seen] = [await writer.presence({ minInterval: 1 }), await reader.presence()];
    const relay = await writer.relay();
    const heard = new Map<string, unknown>();
    reader.on("event", (_, data) => heard.set("event", data));
    reader.feed("notes").onEntry(({ entry }) => heard.set("entry", entry));
    reader.chat("__proto__").onMessage(({ body }) => heard.set("body", body));
    (await reader.relay()).on("message", ({ data }) => heard.set("data", data));
    for (const step of upTo(25)) {
      heard.clear();
      const [map, text] = [mapOf(random, 3), textOf(random, 256)];
      // A chat message is trimmed.
      const [small, body] = [{ [textOf(random, 51)]: text }, `<${text}>`];
      await writer.command("copy", map);
      await writer.feed("notes").post(small);
      await writer.chat("__proto__").send(body);
      await relay.send(small);
      presence.setLooks({ label: String(step), appearance: small });
      await eventually(
        "all of it has come",
        () => heard.size === 4 && seen.rows.get(user)?.label === String(step),
      );
      assert.deepEqual(Object.fromEntries(heard), { event: map, entry: small, body, data: small });
      assert.deepEqual(seen.rows.get(user)?.appearance, small);
      const { things } = reader.state as { things: Record<string, Value> };
      for (const key of Object.keys(map)) assert.deepEqual(things[key], map[key]);
    }
  });

  test("has half of a surrogate pair replaced, also in a user's name", async (t) => {
    const client = connect(t, { url: cluster.url(), user: "a\ud800" });
    const world = await client.create<Tally>("tally");
    const long = "x".repeat(300);
    const { value } = await world.command("echo", { value: { "\udc00": `${long}\ud83d` } });
    assert.deepEqual([client.user, value], ["a\ufffd", { "\ufffd": `${long}\ufffd` }]);
  });
});
