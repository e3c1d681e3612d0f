// Rewinds, and history by path and by time, through the admin's operations and subcommands.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Cluster, eventually } from "@tenure/testing";
import type { HistoryPage, Replay, Rewind } from "../src/data/replies.js";
import { connect, found, tenure, VILLAGE } from "./admin.js";

/** Its players' maps stay in the world. */
const LEDGER = `return {
  id = "ledger",
  version = 1,
  init = function(world) world.state.notes = {} end,
  on_join = function(world, user, is_new) if is_new then world.players[user].points = 1 end end,
  on_leave = function(world) assert(not world.state.notes.locked, "locked in") end,
  on_wake = function(world) world.state.woken_at = world:now() end,
  migrate = function(world) world.state.migrated = true end,
  commands = {
    set = function(world, _, input) world.state.notes[input.key] = input.value end,
    score = function(world, user) world.players[user].points = world.players[user].points + 1 end,
    dig = function(world, _, input) world.chunks[input.key] = { depth = input.depth } end,
    alarm = function(world, _, input) world:wake_at(world:now() + (input.after or 3600000), "bell") end,
  },
}`;

const DUEL = `return {
  id = "duel",
  match = { seats = 2, timeout = 0 },
  commands = { move = function(world, _, input) world.state.last = input.to world:end_turn() end },
}`;

type World = Replay & { state: Record<string, unknown>; chunks: object };

function contents({ state, chunks }: World): object {
  return { state, chunks };
}

describe("one node's history", () => {
  let cluster: Cluster;
  const call = <T>(op: string, fields: object) => cluster.call<T>("a", op, fields);
  const replay = (world: string, fields = {}) => call<World>("admin.replay", { world, ...fields });
  const rewind = (world: string, fields: object) =>
    call<Rewind>("admin.rewind", { world, ...fields });
  const history = (world: string, fields: object) =>
    call<HistoryPage>("admin.history", { world, ...fields });

  /** The time of a step, once no later step can have it too. */
  async function timeOf(world: string, to: number): Promise<number> {
    const { time } = (await replay(world, { to })).step;
    await eventually("the clock has moved on", () => Date.now() > time + 2);
    return time;
  }

  before(async () => {
    cluster = await Cluster.start({ folders: [VILLAGE], games: { ledger: LEDGER, duel: DUEL } });
  });
  after(() => cluster.stop());

  test("no rewind brings an erased user back, and later steps can still be reached", async () => {
    const run = await found(cluster, { game: "ledger", world: "gone" }, "ada", "x1", "x2");
    const early = await run("x1", "score");
    for (const user of ["x1", "x2"]) await call("admin.delete_user", { user });
    const late = await run("ada", "set", { key: "door", value: "open" });
    await run("ada", "set", { key: "door", value: "shut" });

    await assert.rejects(rewind("gone", { to: early }), /has erased a user/);
    assert.deepEqual((await replay("gone", { to: early })).state, { notes: {} });
    await rewind("gone", { to: late });
    assert.deepEqual((await replay("gone")).state, { notes: { door: "open" } });
  });

  test("a preview says what would differ and what would stay, and changes nothing", async () => {
    const abroad = await found(cluster, { world: "abroad" }, "envoy");
    const run = await found(cluster, { world: "town" }, "ada", "mal");
    const to = await run("ada", "build", { x: 1, name: "mill" });
    await run("mal", "raze", { x: 1, name: "mill", tell: "abroad" });
    await abroad("envoy", "give", { to: "town", gold: 7 });
    await eventually(
      "the gift has come",
      async () => (await replay("town")).state.treasury === 107,
    );

    const now = await replay("town");
    const report = await rewind("town", { to, preview: true });
    assert.deepEqual(report, {
      seq: now.seq,
      to,
      time: await timeOf("town", to),
      steps: 2,
      changed: 2,
      changes: [
        { path: "/chunks/0,0/mill", then: { by: "ada" } },
        { path: "/state/treasury", now: 107, then: 100 },
      ],
      commands: [{ user: "mal", command: "raze", count: 1 }],
      profiles: ["mal"],
      sent: [{ to: "abroad", name: "razed", count: 1 }],
      received: [{ from: "abroad", name: "gift", count: 1 }],
      awards: 1,
    });
    assert.deepEqual(await replay("town"), now);

    assert.deepEqual(await rewind("town", { to }), { ...report, seq: now.seq + 1 });
    const rewound = await replay("town");
    assert.deepEqual(contents(rewound), contents(await replay("town", { to })));
    assert.deepEqual([rewound.step.command, rewound.step.input], ["engine.rewind", { to }]);
    assert.deepEqual(rewound.players, now.players);
    assert.equal((await replay("abroad")).state.ruins, 1);

    await rewind("town", { to: rewound.seq - 1 });
    assert.deepEqual(contents(await replay("town")), contents(now));
  });

  test("players' own maps and wakes go back, and open clients follow", async (t) => {
    const run = await found(cluster, { game: "ledger", world: "book" }, "ada");
    const seen = await connect(t, cluster, "ada").join("ledger", { world: "book" });
    const chunks = seen.chunks();
    chunks.watch(["0,0", "1,0"]);
    const to = await run("ada", "dig", { key: "0,0", depth: 1 });
    await run("ada", "dig", { key: "0,0", depth: 2 });
    await run("ada", "dig", { key: "1,0", depth: 3 });
    for (const command of ["score", "alarm"]) await run("ada", command);
    await run("ada", "set", { key: "k", value: 1 });
    await eventually("the client has the new chunk", () => chunks.all["1,0"]);

    const { seq, profiles } = await rewind("book", { to });
    await eventually("the client follows", () => seen.seq >= seq && !chunks.all["1,0"]);
    assert.deepEqual(
      [seen.state, seen.player, chunks.all, profiles],
      [{ notes: {} }, { points: 1 }, { "0,0": { depth: 1 } }, []],
    );
    assert.deepEqual((await replay("book")).wakes, (await replay("book", { to })).wakes);
  });

  test("the members stay, and the hooks run again for those who came or went", async () => {
    const run = await found(cluster, { world: "inn" }, "host", "early");
    const to = await run("host", "spend", { gold: 1 });
    await cluster.call("a", "world.leave", { world: "inn" }, "early");
    await cluster.call("a", "world.join", { game: "village", world: "inn" }, "late");
    await run("late", "spend", { gold: 50 });
    const profile = () => call("admin.profile", { user: "early", game: "village" });
    const saved = await profile();

    const { changes } = await rewind("inn", { to });
    const { members, state, players } = await replay("inn");
    assert.deepEqual(members, ["host", "late"]);
    assert.deepEqual(state, { treasury: 99, online: { host: true, late: true } });
    assert.deepEqual(Object.keys(players as object), ["host", "late"]);
    assert.deepEqual(await profile(), saved);

    const ledger = await found(cluster, { game: "ledger", world: "club" }, "host");
    const start = await ledger("host", "score");
    await cluster.call("a", "world.join", { game: "ledger", world: "club" }, "late");
    await ledger("late", "score");
    await rewind("club", { to: start });
    assert.deepEqual((await replay("club")).players, { host: { points: 2 }, late: { points: 1 } });
    // What the hooks write again does not differ.
    assert.deepEqual(changes, [{ path: "/state/treasury", now: 49, then: 99 }]);
  });

  test("a wake that has fired since fires again, and a hook that fails is reported", async () => {
    const run = await found(cluster, { game: "ledger", world: "tower" }, "ada", "bob");
    await run("ada", "set", { key: "locked", value: true });
    const to = await run("ada", "alarm", { after: 1 });
    const wokenAt = async () => (await replay("tower")).state.woken_at;
    const first = await eventually("it has fired", wokenAt);
    await run("ada", "set", { key: "locked" });
    await cluster.call("a", "world.leave", { world: "tower" }, "bob");

    assert.match((await rewind("tower", { to })).hook_error ?? "", /locked in/);
    assert.notEqual(await eventually("it has fired again", wokenAt), first);
    assert.deepEqual((await replay("tower")).state.notes, { locked: true });
  });

  test("named chunks go back alone, and the subcommand says how to undo it", async () => {
    const run = await found(cluster, { world: "farm" }, "fay", "max");
    await run("fay", "build", { x: -1, name: "barn" });
    const to = await run("fay", "build", { x: 11, name: "well" });
    await run("max", "raze", { x: -1, name: "barn" });
    await run("max", "raze", { x: 11, name: "well" });
    const last = await run("fay", "spend", { gold: 30 });
    const ruined = await replay("farm");

    const words = ["rewind", "farm", "--to", String(to), "--chunk=-1,0"];
    const shown = await tenure(cluster, ...words, "--dry-run");
    assert.match(shown, /Steps undone: 1\..*\/chunks\/-1,0\/barn.*"raze", user "max".*\["max"\]/s);
    assert.equal((await replay("farm")).seq, last);

    const printed = await tenure(cluster, ...words);
    assert.deepEqual(contents(await replay("farm")), {
      state: ruined.state,
      chunks: { "-1,0": { barn: { by: "fay" } }, "1,0": {} },
    });
    const undo = /To undo that: tenure (.*)/.exec(printed)?.[1] ?? assert.fail(printed);
    await tenure(cluster, ...undo.replaceAll("'", "").split(" "));
    assert.deepEqual(contents(await replay("farm")), contents(ruined));
  });

  test("a time stands for the last step up to it", async () => {
    const run = await found(cluster, { world: "clock" }, "cy");
    const early = await run("cy", "spend", { gold: 1 });
    const at = await timeOf("clock", early);
    const late = await run("cy", "spend", { gold: 2 });

    for (const time of [at, at + 1]) {
      assert.equal((await replay("clock", { at: time })).seq, early);
      assert.equal((await history("clock", { at: time })).steps[0]?.seq, early);
    }
    assert.equal((await history("clock", { at: 0 })).steps[0]?.command, "engine.create");
    const now = await tenure(cluster, "rewind", "clock", "--ago", "0s", "--dry-run", "--json");
    assert.equal((JSON.parse(now) as Rewind).to, late);
    await assert.rejects(tenure(cluster, "rewind", "clock", "--ago", "2h"), /does not go back/);
    assert.equal((await rewind("clock", { at })).to, early);
    assert.equal((await replay("clock")).state.treasury, 99);
  });

  test("a path keeps only the steps that changed that value", async () => {
    const run = await found(cluster, { game: "ledger", world: "trail" }, "ada", "bob");
    const set = (user: string, key: string, value?: unknown) => run(user, "set", { key, value });
    const made = await set("ada", "a/b", { hp: 1, mp: 1 });
    await set("ada", "a/bc", 1);
    const beside = await set("bob", "a/b", { hp: 1, mp: 2 });
    const hit = await set("bob", "a/b", { hp: 0, mp: 2 });
    const gone = await set("ada", "a/b");

    const path = "/state/notes/a~1b/hp";
    const trail = async (fields: object) =>
      (await history("trail", { path, ...fields })).steps.map(({ seq, changes }) => [seq, changes]);
    const all = [
      [made, [{ op: "add", path, value: 1 }]],
      [hit, [{ op: "replace", path, value: 0 }]],
      [gone, [{ op: "remove", path }]],
    ];
    assert.deepEqual(await trail({}), all);
    assert.deepEqual(await trail({ user: "bob" }), [all[1]]);
    assert.deepEqual(await trail({ from: beside }), all.slice(1));
    assert.deepEqual(await trail({ from: gone, path: "/state/notes/a~1b/never" }), []);

    const printed = await tenure(cluster, "history", "trail", "--path", "/state/notes/a~1b");
    const listed = [...printed.matchAll(/^ *(\d+) /gm)].map(([, seq]) => Number(seq));
    assert.deepEqual(listed, [made, beside, hit, gone]);
    for (const part of ["/inputs", "/inputs/ada", "/wakes"]) {
      assert.deepEqual(await trail({ path: part }), []);
    }
    for (const wrong of ["state", "/", "/states/notes"]) {
      await assert.rejects(history("trail", { path: wrong }), /"path"/);
    }
  });

  test("a bad request, or one by a player, changes nothing", async (t) => {
    const run = await found(cluster, { world: "firm" }, "fin");
    const to = await run("fin", "spend", { gold: 1 });
    const last = await run("fin", "spend", { gold: 1 });
    const admin = connect(t, cluster);
    for (const [fields, code] of [
      [{}, "bad_request"],
      [{ to, at: 1 }, "bad_request"],
      [{ to: -1 }, "bad_request"],
      [{ to, chunks: [] }, "bad_request"],
      [{ to, chunks: ["01,2"] }, "bad_request"],
      [{ to: last + 1 }, "not_retained"],
      [{ at: 1 }, "not_retained"],
      [{ to, world: "nowhere" }, "world_not_found"],
    ] as const) {
      await assert.rejects(admin.call("admin.rewind", { world: "firm", ...fields }), { code });
    }
    const player = connect(t, cluster, "fin");
    await assert.rejects(player.call("admin.rewind", { world: "firm", to }), { code: "forbidden" });
    await assert.rejects(tenure(cluster, "rewind", "firm"), /--to.*--ago/);
    assert.equal((await replay("firm")).seq, last);
  });

  test("a match takes a move back, but does not go back past its start or its end", async () => {
    const run = await found(cluster, { game: "duel", world: "ring" }, "ada", "bob");
    const toMove = async () => (await replay("ring")).public?.match?.current ?? "";
    const to = await run(await toMove(), "move", { to: "e4" });
    const second = await toMove();
    await run(second, "move", { to: "f6" });
    await rewind("ring", { to });
    await run(second, "move", { to: "e5" });
    await assert.rejects(rewind("ring", { to: 0 }), /match has started/);
    await run(second, "engine.concede");
    await assert.rejects(rewind("ring", { to }), /cannot go back that far/);
  });

  test("only chunks go back across a migration", async () => {
    const run = await found(cluster, { game: "ledger", world: "old" }, "ada");
    const to = await run("ada", "dig", { key: "0,0", depth: 1 });
    await run("ada", "dig", { key: "0,0", depth: 2 });
    const files = { "ledger.lua": LEDGER.replace("version = 1", "version = 2") };
    await call("admin.deploy", { files });
    await eventually("it has migrated", async () => (await replay("old")).state.migrated);
    await assert.rejects(rewind("old", { to }), /migrated/);
    await rewind("old", { to, chunks: ["0,0"] });
    assert.deepEqual((await replay("old")).chunks, { "0,0": { depth: 1 } });
  });
});

test("a rewind is made once through a failover, and every step replays as before", async (t) => {
  const cluster = await Cluster.start({
    nodes: 3,
    folders: [VILLAGE],
    settings: { "storage.snapshot_every": 4 },
  });
  const world = "keep";
  const owner = await cluster.ownerOf(world);
  const other = cluster.names.find((name) => name !== owner);
  const [admin, ada] = [connect(t, cluster, undefined, other), connect(t, cluster, "ada", owner)];
  t.after(() => cluster.stop());
  const replay = async (to: number) =>
    contents(await admin.call<World>("admin.replay", { world, to }));
  const run = await found(cluster, { world }, "ada", "mal");
  const seen = await ada.join("village", { world });
  const plots = Array.from({ length: 12 }, (_, at) => ({ x: at * 5, name: `hut${at}` }));
  const past = new Map<number, object>();
  const note = async (seq: number) => past.set(seq, await replay(seq));
  for (const plot of plots) await note(await run("ada", "build", plot));
  const to = Math.max(...past.keys());
  for (const plot of plots) await note(await run("mal", "raze", plot));
  const ruined = await run("mal", "spend", { gold: 100 });
  await note(ruined);

  // The owner dies while the request is on its way.
  const request = { world, to, key: "once" };
  const sent = admin.call<Rewind>("admin.rewind", request);
  await cluster.kill(owner);
  const { seq } = await sent;
  assert.equal(seq, ruined + 1);
  await eventually("the player follows", () => seen.seq >= seq);
  assert.equal(seen.state.treasury, 100);
  await seen.command("spend", { gold: 1 });

  await cluster.heal();
  const next = await cluster.ownerOf(world);
  await cluster.kill(next);
  assert.equal((await admin.call<Rewind>("admin.rewind", request)).seq, seq);
  assert.equal((await admin.call<World>("admin.inspect", { world })).state.treasury, 99);
  assert.deepEqual(await replay(seq), past.get(to));
  for (const [step, then] of past) assert.deepEqual(await replay(step), then);
  const undone = await admin.call<Rewind>("admin.rewind", { world, to: seq - 1 });
  assert.deepEqual(await replay(undone.seq), past.get(ruined));
});
