// Calls that are made with no `await` between them.
import assert from "node:assert/strict";
import { after, before, describe, test, type TestContext } from "node:test";
import { TenureError, type Client, type World } from "@tenure/client";
import { Cluster, eventually, Proxy, Random } from "@tenure/testing";
import { connect, failure, TALLY, upTo, type Tally } from "./support.js";

const NOTE = `note = function(world, user, input) world.state.noted = input.n return input.n end`;
const games = {
  tally: TALLY,
  plain: `return { id = "plain", commands = { ${NOTE} } }`,
  seated: `return { id = "seated", sessions = { reconnect = 600000 }, commands = { ${NOTE} } }`,
  strict: `return { id = "strict", sessions = { reconnect = 0, unique = "reject" } }`,
  saved: `return { id = "saved", save = "player", commands = { ${NOTE} } }`,
  duel: `return { id = "duel", queues = { ranked = { size = 2, cycle = 20 } } }`,
};

const outcomeOf = (call: Promise<unknown>) =>
  call.then(
    () => "ok",
    (error: unknown) => (error instanceof TenureError ? error.code : String(error)),
  );

describe("calls with no await between them", () => {
  let cluster: Cluster;
  const as = (t: TestContext, user: string, url = cluster.url()): Client =>
    connect(t, { url, user, silenceTimeout: 60_000 });

  before(async () => {
    cluster = await Cluster.start({ games });
  });
  after(() => cluster.stop());

  for (const game of ["plain", "seated", "strict", "saved"]) {
    test(`leave and join a ${game} world, by its id or by matchmaking`, async (t) => {
      const client = as(t, "ada");
      const { id } = await as(t, "host").create(game);
      let world = await client.join(game, { world: id });
      for (const options of [{ world: id }, {}, { world: id }]) {
        const old = world;
        [, world] = await Promise.all([old.leave(), client.join(game, options)]);
        assert.ok(old.closedBy);
        assert.equal((await client.call("world.get", { world: world.id })).seq, world.seq);
        assert.equal(world.closedBy, undefined);
      }
    });
  }

  test("stop following a seat and join again", async (t) => {
    const client = as(t, "bob");
    let world = await client.create("strict");
    for (const round of upTo(10)) {
      world.close();
      world = await client.join("strict", { world: world.id });
      assert.equal((await world.meta()).member_count, 1, `round ${round}`);
    }
  });

  test("do everything in a world before leaving it, and nothing after", async (t) => {
    const client = as(t, "cy");
    const world = await client.create<Tally>("tally");
    const sent = world.chat("all").send("bye");
    const history = world.chat("all").history();
    const posted = world.feed("notes").post({ text: "bye" });
    const first = world.command("append", { n: 1 });
    const read = client.call("world.get", { world: world.id });
    const presence = world.presence();
    const left = world.leave();
    const late = failure(world.command("append", { n: 2 }));
    await Promise.all([sent, posted, first, presence, left]);
    assert.equal((await history).messages[0]?.body, "bye");
    assert.deepEqual((await read).state, { last: { cy: 1 }, things: {} });
    assert.equal((await late).code, "not_member");
  });

  test("make a world and use it by its id", async (t) => {
    const client = as(t, "dee");
    const events: string[] = [];
    const made = client.create<Tally>("tally", { world: "named" });
    client.subscribe("world.subscribe_meta", { world: "named" }, ({ event }) => events.push(event));
    const [one, other] = await Promise.all([made, client.resume<Tally>("named")]);
    const numbers = upTo(20).map((n) => (n % 2 ? one : other).command("append", { n }));
    assert.deepEqual(await Promise.all(numbers), upTo(20));
    assert.equal(events[0], "meta");
  });

  test("leave a saved player in the world that was joined last", async (t) => {
    const client = as(t, "eli");
    const worlds = await Promise.all(upTo(4).map(() => client.create("saved")));
    const members = await Promise.all(
      worlds.map(({ id }) => outcomeOf(client.call("world.get", { world: id }))),
    );
    assert.deepEqual(members, ["not_member", "not_member", "not_member", "ok"]);
  });

  test("give up a queue and wait in it again", async (t) => {
    const client = as(t, "fay");
    for (const moment of ["at once", "waiting", "after the next call"]) {
      const abort = new AbortController();
      let isWaiting = false;
      const onGroup = () => (isWaiting = true);
      const first = failure(client.queue("duel", { signal: abort.signal, onGroup }));
      if (moment !== "at once") await eventually("she waits", () => isWaiting);
      if (moment !== "after the next call") abort.abort();
      const second = client.queue("duel");
      abort.abort();
      assert.equal((await first).code, "closed");
      const [own, other] = await Promise.all([second, as(t, `rival ${moment}`).queue("duel")]);
      assert.equal(own.id, other.id);
      const ticket = () => outcomeOf(client.call("queue.get", { game: "duel" }));
      await eventually("her ticket has gone", async () => (await ticket()) === "not_member");
    }
  });

  for (const [seed, game] of ["plain", "seated", "saved"].entries()) {
    test(`end as they would one by one in a ${game} game whose socket breaks`, async (t) => {
      const random = new Random(seed + 1);
      const proxy = await Proxy.start(cluster.url());
      const client = as(t, `gus of ${game}`, proxy.url);
      t.after(() => proxy.stop());
      const { id } = await as(t, "host").create(game);
      const join = () => client.join(game, { world: id });
      let n = 0;
      let world: World = await join();
      for (const round of upTo(15)) {
        let isMember = true;
        const expected: string[] = [];
        const calls = upTo(8).map(() => {
          const kind = random.pick(["join", "leave", "write", "read"]);
          if (kind === "join") isMember = true;
          expected.push(isMember ? "ok" : "not_member");
          if (kind === "join") return join().then((joined) => joined.on("closed", () => undefined));
          if (kind === "write") return world.command("note", { n: ++n });
          if (kind === "read" || !isMember) return client.call("world.get", { world: id });
          isMember = false;
          return world.leave();
        });
        const outcomes = calls.map(outcomeOf);
        if (round % 3 === 0) void outcomes[random.below(8)]?.then(() => proxy.cut());
        assert.deepEqual(await Promise.all(outcomes), expected, `round ${round}`);
        await client.call("world.leave", { world: id }).catch(() => undefined);
        world = await join();
      }
    });
  }
});
