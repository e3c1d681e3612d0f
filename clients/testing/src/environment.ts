// What CTest tells a test, free ports, and waiting for conditions.
import { createSocket } from "node:dgram";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

function folder(variable: string): string {
  const path = process.env[variable];
  if (path === undefined) throw new Error(`${variable} is not set; run this test by scripts/test`);
  return path;
}

export function sourcePath(relative: string): string {
  return join(folder("TENURE_SOURCE_DIR"), relative);
}

export function buildPath(relative: string): string {
  return join(folder("TENURE_BUILD_DIR"), relative);
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** By holding UDP's port of that number, since Debian 12's Node has no abstract sockets. */
function claim(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket("udp4").unref();
    socket.once("error", () => socket.close(() => resolve(false)));
    socket.bind(port, "127.0.0.1", () => resolve(true));
  });
}

/**
 * A port that stays this process's while a node that uses it is down. The range is above that of
 * the C++ tests, and below the ports that the kernel gives out.
 */
export async function freePort(): Promise<number> {
  for (let port = 30_000; port < 32_000; port++) {
    if ((await claim(port)) && (await canListen(port))) return port;
  }
  throw new Error("no free port from 30000 to 32000");
}

/** Gives the probe's first truthy result, or fails after a minute. */
export async function eventually<T>(
  what: string,
  probe: () => T | Promise<T>,
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`gave up waiting until ${what}`);
}
