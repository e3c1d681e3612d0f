// Packed moves, from bytes that are worked out from the format and not made by an encoder.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Connection } from "../src/connection/connection.js";
import type { TenureError } from "../src/errors.js";
import type { Link } from "../src/connection/link.js";
import { SteppedPose, unpackMoves } from "../src/realtime/packed-moves.js";
import { Presence } from "../src/realtime/presence.js";

const ORIGIN = { x: 0, y: 0, z: 0, rotation_y: 0, rotation_pitch: 0 };

function bytes(hex: string): Uint8Array {
  return Buffer.from(hex.replaceAll(" ", ""), "hex");
}

test("a move has a signed difference for each bit of its mask", () => {
  assert.deepEqual(unpackMoves(bytes("")), []);
  assert.deepEqual(unpackMoves(bytes("1f 01 02 7f 8001 8101")), [
    { id: 0, by: { x: -1, y: 1, z: -64, rotation_y: 64, rotation_pitch: -65 } },
  ]);
  assert.deepEqual(unpackMoves(bytes("0d 8028 ff2f 9019")), [
    { id: 0, by: { x: 2560, z: -3072, rotation_y: 1608 } },
  ]);
});

test("ids count on from the move before", () => {
  // The heads are 3 * 32 + 1, 0 * 32 + 2, 4 * 32 + 4 and 512 * 32 + 16.
  assert.deepEqual(unpackMoves(bytes("61 02  02 03  8401 04  908001 05")), [
    { id: 3, by: { x: 1 } },
    { id: 4, by: { y: -2 } },
    { id: 9, by: { z: 2 } },
    { id: 522, by: { rotation_pitch: -3 } },
  ]);
});

test("differences are exact beyond 32 bits", () => {
  const cases = [
    ["8080808008", 2 ** 30], // 8 * 128^4 = 2^31
    ["ffffffff0f", -(2 ** 31)], // 2^32 - 1
    ["8280808020", 2 ** 32 + 1], // 2 + 32 * 128^4 = 2^33 + 2
    ["8180808020", -(2 ** 32) - 1], // 2^33 + 1
    ["8080808080808008", 2 ** 51], // 8 * 128^7 = 2^52
    ["ffffffffffffff07", -(2 ** 51)], // 2^52 - 1
  ] as const;
  for (const [hex, x] of cases) {
    assert.deepEqual(unpackMoves(bytes(`01 ${hex}`)), [{ id: 0, by: { x } }]);
  }
});

test("a move that is cut short is refused", () => {
  for (const hex of ["81", "01", "01 80", "03 02", "01 02 01"]) {
    assert.throws(() => unpackMoves(bytes(hex)), { code: "internal" });
  }
});

test("steps round halves up and are bounded, and a part that has not moved stays exact", () => {
  const start = { x: 1.5 / 1024, y: 0.1, z: -1.5 / 1024, rotation_y: 1e300, rotation_pitch: -1e15 };
  const pose = new SteppedPose(start);
  assert.deepEqual(pose.move({ x: 1, z: -1 }), { ...start, x: 3 / 1024, z: -2 / 1024 });
  assert.deepEqual(pose.move({ x: -3, rotation_y: -(2 ** 51), rotation_pitch: 1 }), {
    x: 0,
    y: 0.1,
    z: -2 / 1024,
    rotation_y: -(2 ** 40),
    rotation_pitch: -(2 ** 40) + 1 / 1024,
  });
});

/** A watcher of Ada at the origin, on a link that keeps each subscription. */
function watcher(t: TestContext) {
  const requests: Parameters<Link["subscribe"]>[] = [];
  const reported: string[] = [];
  const connection = {
    settings: { nesting: 8, timeout: 1000 },
    status: {},
    link: {
      subscribe(...request: Parameters<Link["subscribe"]>) {
        requests.push(request);
        return () => undefined;
      },
    },
    add: () => undefined,
    remove: () => undefined,
    report: ({ code }: TenureError) => reported.push(code),
  } as unknown as Connection;
  const presence = new Presence(connection, "w", { watchOnly: true });
  t.after(() => presence.close());
  const push = (frame: object) => requests.at(-1)?.[3]({ event: "presence", ...frame });
  push({ event: "snapshot", rows: [{ id: 0, user: "ada", pose: { ...ORIGIN } }] });
  const x = (user = "ada") => presence.rows.get(user)?.pose.x;
  return { presence, push, x, requests, reported };
}

test("moves count from the last whole row of their id", (t) => {
  const { push, x } = watcher(t);
  const oneOn = { packed: bytes("01 8010") };
  const row = (user: string, x: number) => ({ id: 0, user, pose: { ...ORIGIN, x } });
  push(oneOn);
  push(oneOn);
  assert.equal(x(), 2);
  push({ rows: [row("ada", 10)] });
  push(oneOn);
  assert.equal(x(), 11);
  push({ event: "snapshot", rows: [row("ada", 20)] });
  push(oneOn);
  assert.equal(x(), 21);
  push({ left: [0] });
  push({ rows: [row("bob", 30)] });
  push(oneOn);
  assert.deepEqual([x(), x("bob")], [undefined, 31]);
});

test("writing to a pose does not shift later ones", (t) => {
  const { presence, push, x } = watcher(t);
  for (const expected of [1, 2]) {
    Object.assign(presence.rows.get("ada")?.pose ?? assert.fail("she is not there"), { x: 99 });
    push({ packed: bytes("01 8010") });
    assert.equal(x(), expected);
  }
});

test("a server that does not pack is understood", (t) => {
  const { push, x, requests } = watcher(t);
  assert.deepEqual(requests[0]?.[1], { world: "w", packed: true });
  push({ moved: [[0, 0.1, 0, 0, 0, 0]] });
  assert.equal(x(), 0.1);
});

test("moves that cannot be read are reported, and a snapshot is asked for", (t) => {
  const { push, x, requests, reported } = watcher(t);
  push({ packed: bytes("01 8010 01") });
  assert.deepEqual([x(), requests.length, reported], [0, 2, ["internal"]]);
});
