// `tenure export --sqlite` against real nodes, read back with the `sqlite3` program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import {
  ADMIN_TOKEN,
  buildPath,
  Cluster,
  eventually,
  freePort,
  Random,
  sourcePath,
} from "@tenure/testing";
import { GAMES } from "./export-games.js";
import { newFolder, slowed, start, startNode, succeed } from "./export-support.js";
import { upTo } from "./support.js";

const MANUAL_QUERIES = [
  ...readFileSync(sourcePath("docs/operate/sql.md"), "utf8").matchAll(/```sql\n(.*?)```/gs),
].map(([, sql = ""]) => sql);
const ALL_GOLD = MANUAL_QUERIES.find((sql) => sql.includes("UNION ALL")) ?? "";

type Row = Record<string, string | number | null>;

function query(file: string, sql: string): Row[] {
  const words = ["-readonly", "-bail", "-json", file, sql];
  return JSON.parse(execFileSync("sqlite3", words, { encoding: "utf8" }) || "[]") as Row[];
}

/** Each row as an array. */
function rows(file: string, sql: string): Row[string][][] {
  return query(file, sql).map((row) => Object.values(row));
}

/** Every row of every table but that of the export's own time. */
function contents(file: string): object[] {
  const tables = rows(file, "SELECT name FROM sqlite_schema WHERE type = 'table'").flat();
  return tables
    .filter((table) => table !== "export")
    .map((table) => query(file, `SELECT '${table}' AS 'table', * FROM ${table}`));
}

test("the tables", async (t) => {
  const began = Date.now();
  const wake = began + 3_600_000;
  const node = await startNode(t);
  const meta = { visibility: "public", mode: "calm", label: "The square", tags: ["north"] };
  await node.call("admin.create", {
    game: "town",
    world: "square",
    config: { gold: 500 },
    ...meta,
  });
  await node.call("admin.create", { game: "dungeon", world: "crypt" });
  await node.call("admin.create", { game: "inn", world: "inn", config: { gold: 50 } });
  await node.call("admin.create", { game: "inn", world: "deleted" });
  await node.call("admin.delete", { world: "deleted" });

  const ada = await node.enter("ada", "town", "square");
  await ada("bury", { at: "0,0", gold: 1 });
  await ada("bury", { at: "5,5", gold: 9 });
  await ada("bury", { at: "-1,2", gold: 2 });
  // What follows is only in the world's log, and must be laid over this snapshot.
  await node.call("world.flush", { world: "square" }, "ada");
  await ada("bury", { at: "0,0", gold: 3 });
  await ada("clear", { at: "5,5" });
  await ada("take", { gold: 30 });
  await ada("keep", { items: { potion: 2, sword: 1 } });
  await ada("send", { to: "nowhere", name: "stranded", gold: 7 });
  await ada("ask", { item: "hat" });

  const bo = await node.enter("bo", "dungeon", "crypt");
  await bo("keep", { items: { potion: 3 } });
  await bo("award", { stat: "kills", amounts: { ada: 4, bo: 6 } });
  await bo("award", { stat: "lap", amounts: { bo: 90 }, scope: "world" });
  await bo("award", { stat: "lap", amounts: { bo: 70 }, scope: "world" });
  await bo("award", { stat: "deaths", amounts: { bo: -1 }, scope: "profile" });
  await node.call("admin.set_profile", { user: "cy", game: "dungeon", data: { gold: 5 } });

  for (const [user, gold] of Object.entries({ ada: 10, di: 20 })) {
    const command = await node.enter(user, "inn", "inn");
    await command("take", { gold });
  }
  await node.call("world.leave", { world: "inn" }, "di");
  const atInn = await node.enter("ada", "inn", "inn");
  const closed = await atInn("close", { wake });

  await eventually("the shop is asked", () => node.shop.requests);
  const file = await eventually("all else has arrived", async () => {
    const made = await node.exportNow();
    return query(made, "SELECT * FROM messages WHERE kind != 'request'").length === 0 && made;
  });
  assert.ok(file);

  await t.test("have the worlds", () => {
    const columns = "world, game, state ->> 'gold', members, version, status, result ->> 'winner'";
    assert.deepEqual(rows(file, `SELECT ${columns} FROM worlds ORDER BY world`), [
      ["crypt", "dungeon", 0, 1, 1, "running", null],
      ["inn", "inn", 20, 1, 1, "closed", "ada"],
      ["square", "town", 470, 1, 1, "running", null],
    ]);
    assert.deepEqual(
      query(file, "SELECT visibility, mode, label, tags FROM worlds WHERE label > ''"),
      [{ ...meta, tags: '["north"]' }],
    );
    const timing = `seq, wakes ->> '$[0].name', created_at BETWEEN ${began} AND updated_at`;
    assert.deepEqual(rows(file, `SELECT ${timing}, round, match FROM worlds WHERE world = 'inn'`), [
      [closed.seq, "later", 1, null, null],
    ]);
  });

  await t.test("have each player's map once", () => {
    assert.deepEqual(rows(file, "SELECT * FROM players ORDER BY world, user"), [
      ["crypt", "dungeon", "bo", null, 1],
      ["inn", "inn", "ada", '{"gold":10}', 1],
      ["inn", "inn", "di", '{"gold":20}', 0],
      ["square", "town", "ada", null, 1],
    ]);
    assert.deepEqual(rows(file, "SELECT * FROM profiles ORDER BY user"), [
      ["hero", "ada", '{"gold":117,"items":{"potion":2,"sword":1}}', "square"],
      ["hero", "bo", '{"gold":100,"items":{"potion":3}}', "crypt"],
      ["hero", "cy", '{"gold":5}', null],
    ]);
  });

  await t.test("have the chunks", () => {
    assert.deepEqual(rows(file, "SELECT * FROM chunks ORDER BY key"), [
      ["square", "town", "-1,2", '{"gold":2}'],
      ["square", "town", "0,0", '{"gold":4}'],
    ]);
  });

  await t.test("have the scores", () => {
    const columns = "game, stat, scope, world, strftime('%w %H:%M', season / 1000, 'unixepoch')";
    assert.deepEqual(rows(file, `SELECT ${columns}, user, value FROM scores ORDER BY stat, user`), [
      ["dungeon", "deaths", "profile", null, null, "bo", -1],
      ["dungeon", "kills", "global", null, "1 00:00", "ada", 4],
      ["dungeon", "kills", "global", null, "1 00:00", "bo", 6],
      ["dungeon", "lap", "world", "crypt", null, "bo", 70],
    ]);
  });

  await t.test("have what is on its way, and what has failed", async () => {
    assert.deepEqual(rows(file, "SELECT * FROM messages"), [
      ["square", "service:shop", "request", "buy", '{"item":"hat"}'],
    ]);
    const { failures } = await node.call<{ failures: Row[] }>("admin.failures", {});
    const { id, error, at } = failures[0] ?? {};
    assert.deepEqual(rows(file, "SELECT * FROM failures"), [
      [id, "square", "town", "message", "stranded", '{"gold":7}', "nowhere", error, at],
    ]);
  });

  await t.test("are those of the manual, in a sound file that only its owner may read", () => {
    const manual = readFileSync(sourcePath("docs/operate/sql.md"), "utf8");
    const described = [...manual.matchAll(/^\| `(\w+)` \| .* \| (`\w+`(?:, `\w+`)+) \|$/gm)];
    const actual = rows(
      file,
      `SELECT name, (SELECT group_concat('\`' || name || '\`', ', ') FROM pragma_table_info(each.name))
       FROM sqlite_schema AS each WHERE type = 'table'`,
    );
    assert.deepEqual(described.map((match) => match.slice(1)).sort(), actual.sort());
    assert.deepEqual(rows(file, `SELECT cluster, taken_at >= ${began} FROM export`), [["dev", 1]]);
    assert.deepEqual(rows(file, "PRAGMA integrity_check"), [["ok"]]);
    assert.equal(statSync(file).mode & 0o777, 0o600);
  });

  await t.test("answer each query of the manual", () => {
    const season = Number(rows(file, "SELECT max(season) FROM scores")[0]);
    assert.deepEqual(
      MANUAL_QUERIES.map((sql) => query(file, sql)),
      [
        [
          { user: "ada", gold: 117 },
          { user: "bo", gold: 100 },
          { user: "cy", gold: 5 },
        ],
        [{ gold: 500 + 50 + 100 + 100 + 5 }],
        [
          { item: "potion", held: 5 },
          { item: "sword", held: 1 },
        ],
        [{ world: "crypt", user: "bo" }],
        [{ week: new Date(season).toISOString().slice(0, 10), user: "bo", kills: 6 }],
      ],
    );
  });

  await t.test("are the same from a backup", async (t) => {
    const again = join(newFolder(t), "again.db");
    const said = await succeed(t, ["export", "--sqlite", again, "--backup", await node.backUp()]);
    assert.match(said, /worlds: 3, players: 4, profiles: 3, chunks: 2, scores: 4/);
    assert.deepEqual(contents(again), contents(file));
  });
});

test("odd names and values come out as they went in", async (t) => {
  const node = await startNode(t);
  const names = [
    `'); DROP TABLE profiles; --`,
    `"quoted" \\ $.a[0]`,
    "a/b~c:d%_",
    "\uFEFFÅsa 世界 🐉",
    "007",
    "1e3",
    "NULL",
    "x".repeat(256),
  ];
  const items = Object.fromEntries([...names, "", "two\nlines\t\u001b"].map((key) => [key, key]));
  for (const name of names) {
    await node.call("admin.create", { game: "inn", world: name });
    const command = await node.enter(name, "inn", name);
    await command("keep", { items });
    await command("award", { stat: name, amounts: { [name]: 1 }, scope: "world" });
    await node.call("admin.set_profile", { user: name, game: "town", data: { items } });
  }
  await node.call("admin.create", { game: "town", world: "square" });
  const ada = await node.enter("ada", "town", "square");
  await ada("keep_each_kind");
  const file = await eventually("the awards have arrived", async () => {
    const made = await node.exportNow();
    return query(made, "SELECT * FROM scores").length === names.length && made;
  });
  assert.ok(file);

  const whole = `
    SELECT user FROM players JOIN worlds USING (world) JOIN scores USING (world, user)
    JOIN profiles USING (user) WHERE user = world AND user = stat
    AND players.data -> 'items' = profiles.data -> 'items'`;
  assert.deepEqual(rows(file, whole).flat().sort(), [...names].sort());
  // As JSON from SQLite itself, since the shell of 3.46 garbles control characters.
  const kept = `
    SELECT json_group_object(key, value) FROM profiles, json_each(data, '$.items')
    WHERE user = '007'`;
  assert.deepEqual(JSON.parse(String(rows(file, kept)[0]?.[0])), items);

  const kinds = `
    SELECT key, type, CAST(value AS TEXT) FROM profiles, json_each(data, '$.items')
    WHERE user = 'ada' ORDER BY key`;
  assert.deepEqual(rows(file, kinds), [
    ["big", "integer", "9223372036854775807"],
    ["bytes", "text", "AP8="],
    ["float", "real", "1.0"],
    ["list", "array", "[]"],
    ["none", "null", null],
    ["numbered", "object", '{"7":"seven"}'],
  ]);
});

test("each cut of three nodes has all the gold, while it moves", async (t) => {
  const cluster = await Cluster.start({ nodes: 3, games: GAMES });
  t.after(() => cluster.stop());
  const folder = newFolder(t);
  const worlds = Object.keys(GAMES).flatMap((game) =>
    upTo(3).map((number) => ({ game, world: `${game}-${number}` })),
  );
  for (const place of worlds) {
    await cluster.call("a", "admin.create", { ...place, config: { gold: 1000 } });
  }
  const users = upTo(24).map((number) => `user-${number}`);
  for (const user of users) {
    await cluster.call("a", "world.join", { game: "town", world: "town-1" }, user);
  }
  const gold = 1000 * worlds.length + 100 * users.length;

  for (const user of users.slice(0, 2)) {
    const input = { to: "inn-1", name: "relay", gold: 5 };
    await cluster.call("a", "world.command", { world: "town-1", command: "send", input }, user);
  }

  let isPlaying = true;
  async function play(user: string, seed: number): Promise<void> {
    const random = new Random(seed);
    const call = (op: string, fields: object) =>
      cluster.call(random.pick(cluster.names), op, fields, user);
    while (isPlaying) {
      const place = random.pick(worlds);
      const command = (command: string, input: object) =>
        call("world.command", { world: place.world, command, input });
      await call("world.join", place);
      await command("take", { gold: 7 });
      if (seed % 3 === 0) {
        await command("bury", { at: `${random.below(3)},0`, gold: 2 });
        await command("send", { to: "nowhere", name: "stranded", gold: 1 });
        for (const name of ["gift", "refused"]) {
          await command("send", { to: random.pick(worlds).world, name, gold: 3 });
        }
      }
      // Without this, the next join recalls the profile.
      if (random.below(8) > 0) await call("world.leave", { world: place.world });
    }
  }

  // A sum shows little unless gold was between two places, so this goes on until some has been.
  const seen = { cuts: 0, messages: 0, travellers: 0, failures: 0 };
  async function checkCut(): Promise<boolean> {
    const file = join(folder, `${++seen.cuts}.db`);
    const gateway = cluster.urls()[seen.cuts % 3] ?? "";
    let source = ["--url", gateway, "--token", ADMIN_TOKEN];
    if (seen.cuts % 4 === 0) {
      await succeed(t, ["backup", `${file}.backup`, ...source]);
      source = ["--backup", `${file}.backup`];
    }
    await succeed(t, ["export", "--sqlite", file, ...source]);
    assert.deepEqual(query(file, ALL_GOLD), [{ gold }]);
    const holders = rows(file, "SELECT user FROM profiles WHERE data IS NOT NULL").flat();
    assert.deepEqual(holders.sort(), [...users].sort());
    seen.messages += query(file, "SELECT 1 FROM messages").length;
    seen.failures += query(file, "SELECT 1 FROM failures").length;
    seen.travellers += query(
      file,
      `SELECT user, lent_to FROM profiles WHERE lent_to IS NOT NULL
       EXCEPT SELECT user, world FROM players`,
    ).length;
    return seen.cuts >= 8 && Object.values(seen).every((count) => count > 0);
  }

  const checks = eventually("enough cuts have caught gold on its way", checkCut);
  await Promise.all([checks.finally(() => (isPlaying = false)), ...users.map(play)]);
  t.diagnostic(JSON.stringify(seen));
});

test("an export that does not finish", async (t) => {
  const node = await startNode(t);
  await node.call("admin.set_profile", { user: "ada", game: "town", data: { gold: 1 } });
  const older = await node.exportNow();
  const backup = readFileSync(await node.backUp());

  async function fail(t: TestContext, words: string[], input?: Buffer): Promise<string> {
    const { child, output, ended } = start(t, ["export", "--sqlite", ...words]);
    child.stdin.end(input);
    assert.equal(await ended, 1);
    assert.match(output.stderr, /^tenure: .*\n$/);
    return output.stderr;
  }

  /** Resolves once the file has been begun. The rest of the backup never comes. */
  async function stall(t: TestContext, folder: string) {
    const run = start(t, ["export", "--sqlite", join(folder, "game.db"), "--backup", "-"]);
    run.child.stdin.write(backup.subarray(0, -1));
    await eventually("it has begun", () => readdirSync(folder).length);
    return run;
  }

  await t.test("leaves an older one as it is", async (t) => {
    const before = readFileSync(older);
    assert.match(await fail(t, [older, "--url", node.url]), /exists already/);
    assert.deepEqual(readFileSync(older), before);
  });

  await t.test("leaves no file if its source fails", async (t) => {
    const folder = newFolder(t);
    const file = join(folder, "game.db");
    const middle = backup.length >> 1;
    const flipped = Buffer.from(backup).fill(~backup.readUInt8(middle), middle, middle + 1);
    for (const input of [backup.subarray(0, -1), flipped, readFileSync(older)]) {
      assert.match(await fail(t, [file, "--backup", "-"], input), /backup/);
    }
    await fail(t, [file, "--url", `http://127.0.0.1:${await freePort()}`]);
    await fail(t, [file, "--url", node.url, "--token", "a-token-that-is-wrong"]);
    assert.deepEqual(readdirSync(folder), []);
  });

  await t.test("leaves no file if it cannot write it all", async (t) => {
    const folder = newFolder(t);
    const words = [buildPath("tenure"), "export", "--sqlite", join(folder, "game.db")];
    const limited = `trap '' XFSZ; ulimit -f 16; exec "$@"`;
    const { output, ended } = start(t, ["-c", limited, "sh", ...words, "--url", node.url], "sh");
    assert.equal(await ended, 1);
    assert.match(output.stderr, /cannot write .*game\.db/);
    assert.deepEqual(readdirSync(folder), []);
  });

  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    await t.test(`leaves no file after ${signal}`, async (t) => {
      const folder = newFolder(t);
      const { child, ended } = await stall(t, folder);
      child.kill(signal);
      assert.notEqual(await ended, 0);
      assert.deepEqual(readdirSync(folder), []);
    });
  }

  await t.test("keeps a second one out, until it is killed", async (t) => {
    const folder = newFolder(t);
    const words = [join(folder, "game.db"), "--url", node.url];
    const { child, ended } = await stall(t, folder);
    assert.match(await fail(t, words), /another backup or export/);
    child.kill("SIGKILL");
    await ended;
    assert.deepEqual(readdirSync(folder), ["game.db.partial"]);
    await succeed(t, ["export", "--sqlite", ...words]);
    assert.deepEqual(readdirSync(folder), ["game.db"]);
    assert.deepEqual(contents(join(folder, "game.db")), contents(older));
  });
});

test("a slow export shows its progress", async (t) => {
  const node = await startNode(t);
  for (const number of upTo(200)) {
    await node.call("admin.set_profile", { user: `user-${number}`, game: "town", data: {} });
  }
  const backup = readFileSync(await node.backUp());
  const folder = newFolder(t);
  const exportTo = (name: string, ...source: string[]) =>
    start(t, ["export", "--sqlite", join(folder, name), ...source]);

  // Each source is slow until the first line has come.
  const gateway = await slowed(t, node.url, (): number => (ofCluster.output.stderr ? 0 : 100));
  const ofCluster = exportTo("cluster.db", "--url", gateway);
  const ofBackup = exportTo("backup.db", "--backup", "-");
  const piece = Math.ceil(backup.length / 1000);
  let fed = 0;
  await eventually("the backup's export shows progress", () => {
    ofBackup.child.stdin.write(backup.subarray(fed, (fed += piece)));
    return ofBackup.output.stderr;
  });
  ofBackup.child.stdin.end(backup.subarray(fed));

  assert.deepEqual(await Promise.all([ofCluster.ended, ofBackup.ended]), [0, 0]);
  assert.match(ofCluster.output.stderr, /^Exporting: \d+ of 64 shards, .*B$/m);
  assert.match(ofBackup.output.stderr, /^Exporting: .*B$/m);
  for (const { output } of [ofCluster, ofBackup])
    assert.match(output.stdout, /^Wrote .*profiles: 200/);
});
