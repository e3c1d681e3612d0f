// The parts of the SDK that need no server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { blend, chunkKeyAt, chunkKeysAround, float, type Position } from "@tenure/client";
import { sourcePath } from "@tenure/testing";
import { socketUrl } from "../src/options.js";
import { patched, reuse } from "../src/state/patch.js";
import { PoseGate } from "../src/realtime/pose-gate.js";
import { Track } from "../src/realtime/track.js";
import { decode, encode, sendable } from "../src/state/value.js";

interface Case {
  input: { position: Position; center: Position; radius: number; size: number };
  expected: unknown;
  quirk?: string;
}

test("chunk keys are those of the server's rules", () => {
  const rules = JSON.parse(readFileSync(sourcePath("tests/game/rules.json"), "utf8")) as Record<
    "chunk_key_at" | "chunk_keys_in_radius",
    { cases: Case[] }
  >;
  for (const { input, expected } of rules.chunk_key_at.cases) {
    assert.equal(chunkKeyAt(input.position, input.size), expected);
  }
  for (const { input, expected, quirk } of rules.chunk_keys_in_radius.cases) {
    const keys = () => chunkKeysAround(input.center, input.radius, input.size);
    if (quirk) assert.throws(keys, { code: "bad_request" });
    else assert.deepEqual(keys(), expected);
  }
  assert.equal(chunkKeyAt({ x: -0, z: -0.001 }, 8), "0,-1");
});

test("a gateway's URL keeps its path and gains the socket's", () => {
  assert.equal(socketUrl("http://127.0.0.1:7401"), "ws://127.0.0.1:7401/v1/ws");
  for (const path of ["/game", "/game/", "/game/v1/ws"]) {
    assert.equal(socketUrl(`https://example.com${path}`), "wss://example.com/game/v1/ws");
  }
  assert.throws(() => socketUrl("localhost:7401"), { code: "bad_request" });
});

test("what cannot be sent is refused with its path", () => {
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  assert.throws(() => sendable({ input: cycle }, 32), { code: "too_large" });
  for (const value of [NaN, float(Infinity), 2n ** 64n, new Map(), new Date(), () => 1]) {
    assert.throws(() => sendable({ input: [value] }, 32), {
      code: "bad_request",
      message: /"input\.0"/,
    });
  }
  const frame = sendable({ gone: undefined, list: [undefined], text: "a\ud800\u{1f600}" }, 32);
  assert.deepEqual(decode(encode(frame)), { list: [null], text: "a\ufffd\u{1f600}" });
});

test("a patch copies only the paths that it changes", () => {
  const before = { list: [1, 2, 3], "a/b": { "~": 1 }, same: { deep: [1] } };
  const original = structuredClone(before);
  const after = patched(before, [
    { op: "remove", path: "/list/0" },
    { op: "add", path: "/list/1", value: 9 },
    { op: "add", path: "/list/-", value: 4 },
    { op: "replace", path: "/a~1b/~0", value: 2 },
    { op: "add", path: "/same", value: { deep: [1] } },
  ]) as typeof before;
  assert.deepEqual(after, { list: [2, 9, 3, 4], "a/b": { "~": 2 }, same: { deep: [1] } });
  assert.deepEqual(before, original);
  assert.equal(after.same, before.same);
  assert.equal(reuse(before, original), before);
  for (const path of ["/nothing", "/list/3", "/constructor/name"]) {
    assert.throws(() => patched(before, [{ op: "replace", path, value: 1 }]));
  }
});

test("the gate lets through the first pose, real changes and heartbeats", () => {
  const gate = new PoseGate({});
  const pose = { x: 1, y: 0, z: 1, rotation_y: 0 };
  gate.sent(undefined, 1000);
  assert.equal(gate.dueAt(undefined, false), 6000);
  assert.ok(gate.dueAt(pose, false) <= 1000);
  gate.sent(pose, 2000);
  assert.equal(gate.dueAt({ ...pose, x: 1.005, y: 0.01 }, false), 7000);
  assert.equal(gate.dueAt(pose, true), 2200);
  for (const part of ["x", "y", "z", "rotation_y", "rotation_pitch"]) {
    assert.equal(gate.dueAt({ ...pose, [part]: 1.02 }, false), 2200);
  }
});

test("a track blends between samples and never beyond them", () => {
  const track = new Track<{ x: number }>();
  track.add(100, { x: 0 });
  track.add(200, { x: 10 });
  track.add(5000, { x: 20 }, 100);
  const xs = [0, 150, 200, 4900, 4950, 9000].map((time) => track.at(time)?.x);
  assert.deepEqual(xs, [0, 5, 10, 10, 15, 20]);
  const turned = blend({ yaw: 3, name: "a" }, { yaw: -3, name: "b" }, 0.5, ["yaw"]);
  assert.ok(Math.abs(turned.yaw - Math.PI) < 1e-9);
  assert.equal(turned.name, "a");
});
