// The processes of export.test.ts, and the servers around them.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { buildPath, eventually, freePort } from "@tenure/testing";
import { GAMES } from "./export-games.js";

export function newFolder(t: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "tenure-export-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** A process that ends with the test at the latest. */
export function start(t: TestContext, words: string[], program = buildPath("tenure")) {
  const child = spawn(program, words);
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  // It may end before it has read all of its input.
  child.stdin.on("error", () => undefined);
  const ended = once(child, "close").then(() => child.exitCode);
  t.after(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return { child, output, ended };
}

export async function succeed(t: TestContext, words: string[]): Promise<string> {
  const { output, ended } = start(t, words);
  assert.equal(await ended, 0, output.stderr);
  return output.stdout;
}

async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A gateway whose every request waits for `delay()` milliseconds. */
export function slowed(t: TestContext, gateway: string, delay: () => number): Promise<string> {
  return serve(t, (incoming, response) => {
    const { method, headers, url = "" } = incoming;
    setTimeout(() => {
      const onward = request(gateway + url, { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
      });
      incoming.pipe(onward.on("error", () => response.destroy()));
    }, delay());
  });
}

/** `tenure dev`, with a service "shop" that never answers. */
export async function startNode(t: TestContext) {
  const games = newFolder(t);
  for (const [id, source] of Object.entries(GAMES)) writeFileSync(join(games, `${id}.lua`), source);
  const shop = { requests: 0 };
  const shopUrl = await serve(t, () => shop.requests++);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = [`--port=${port}`, `--data=${join(games, ".tenure")}`, `--service=shop=${shopUrl}`];
  start(t, ["dev", games, ...flags]);
  await eventually("the node is ready", async () => {
    return (await fetch(`${url}/readyz`).catch(() => undefined))?.ok;
  });

  async function call<T>(op: string, fields: object, user?: string): Promise<T> {
    // A header is bytes, which `fetch` takes one to a character.
    const headers = user ? { "X-Tenure-User": Buffer.from(user).toString("latin1") } : undefined;
    const body = JSON.stringify(fields);
    const response = await fetch(`${url}/v1/${op}`, { method: "POST", headers, body });
    const { result, error } = (await response.json()) as { result: T; error?: Error };
    if (error) throw new Error(`${op}: ${error.message}`);
    return result;
  }

  /** Joins, and gives a function that sends that member's commands. */
  async function enter(user: string, game: string, world: string) {
    await call("world.join", { game, world }, user);
    return (command: string, input: object = {}) =>
      call<{ seq: number }>("world.command", { world, command, input }, user);
  }

  async function exportNow(): Promise<string> {
    const file = join(newFolder(t), "game.db");
    await succeed(t, ["export", "--sqlite", file, "--url", url]);
    return file;
  }

  async function backUp(): Promise<string> {
    const file = join(newFolder(t), "game.backup");
    await succeed(t, ["backup", file, "--url", url]);
    return file;
  }

  return { url, shop, call, enter, exportNow, backUp };
}
