// Players of the bank who keep playing until SIGTERM, behind a load balancer that is a folder: each
// symbolic link in it has the URL of a gateway that is in service. It exits with 1 if a command
// failed, was lost or ran twice, or waited too long. scripts/checks.bash runs it.
//
//   bench/with-node bench/steady-players.ts --sdk build/web/sdk/tenure.js --gateways FOLDER
import { readdirSync, readlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const SOCKET_PLAYERS = 24;
/** These send each command once, so they meet the errors that the SDK would hide by a retry. */
const HTTP_PLAYERS = 8;
const COMMAND_GAP_MS = 50;
/** The default of `timing.request_timeout`. */
const LONGEST_WAIT_MS = 10_000;
const LONGEST_RUN_MS = 3_600_000;
const MOST_ERRORS = 20;

interface Receipt {
  transfers: number;
}

interface Bank {
  command(name: string, input: object): Promise<Receipt>;
}

type Transfer = (input: object) => Promise<Receipt>;

/** The part of the SDK that is used here. */
interface Sdk {
  Client: new (options: { url: string; guest: string; openSocket: () => WebSocket }) => {
    create(game: string, options: object): Promise<Bank>;
  };
}

const { values: flags } = parseArgs({
  options: { sdk: { type: "string", default: "" }, gateways: { type: "string", default: "" } },
});
const tally = { commands: 0, sockets: 0, longest_wait_ms: 0, errors: [] as string[] };
const stop = new AbortController();

function anyGateway(): string {
  const urls = readdirSync(flags.gateways).flatMap((name) => {
    try {
      return [readlinkSync(join(flags.gateways, name))];
    } catch {
      // It has just left the service.
      return [];
    }
  });
  const url = urls[Math.floor(Math.random() * urls.length)];
  if (url === undefined) throw new Error("no gateway is in service");
  return url;
}

async function socketPlayer(sdk: Sdk, world: string): Promise<Transfer> {
  const openSocket = () => {
    tally.sockets++;
    return new WebSocket(`${anyGateway().replace(/^http/, "ws")}/v1/ws`);
  };
  const client = new sdk.Client({ url: anyGateway(), guest: world, openSocket });
  const bank = await client.create("bank", { world });
  return (input) => bank.command("transfer", input);
}

async function post<T>(op: string, fields: object, token?: string): Promise<T> {
  const reply = await fetch(`${anyGateway()}/v1/${op}`, {
    method: "POST",
    headers: token === undefined ? {} : { Authorization: `Bearer ${token}` },
    body: JSON.stringify(fields),
    signal: AbortSignal.timeout(2 * LONGEST_WAIT_MS),
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${op}: ${text.trim()}`);
  return (JSON.parse(text) as { result: T }).result;
}

async function httpPlayer(world: string): Promise<Transfer> {
  const { token } = await post<{ token: string }>("auth.guest", {});
  await post("world.create", { game: "bank", world }, token);
  await post("world.join", { game: "bank", world }, token);
  return async (input) => {
    const fields = { world, command: "transfer", input };
    return (await post<{ value: Receipt }>("world.command", fields, token)).value;
  };
}

/** A player is alone in their world, so its count of transfers must be theirs. */
async function play(transfer: Transfer): Promise<void> {
  let count = 0;
  while (!stop.signal.aborted && tally.errors.length < MOST_ERRORS) {
    const began = performance.now();
    try {
      const { transfers } = await transfer({
        from: 1 + (count % 2),
        to: 2 - (count % 2),
        amount: 1,
      });
      if (transfers !== count + 1) tally.errors.push(`transfer ${count + 1} was ${transfers}`);
      count = transfers;
      tally.commands++;
    } catch (error) {
      tally.errors.push(error instanceof Error ? error.message : String(error));
    }
    tally.longest_wait_ms = Math.max(tally.longest_wait_ms, Math.round(performance.now() - began));
    await sleep(COMMAND_GAP_MS);
  }
}

process.on("SIGTERM", () => stop.abort());
setTimeout(() => stop.abort(), LONGEST_RUN_MS);
const sdk = (await import(pathToFileURL(resolve(flags.sdk)).href)) as Sdk;
const players = await Promise.all([
  ...Array.from({ length: SOCKET_PLAYERS }, (_, n) => socketPlayer(sdk, `socket-${n}`)),
  ...Array.from({ length: HTTP_PLAYERS }, (_, n) => httpPlayer(`http-${n}`)),
]);
console.log("playing");
await Promise.all(players.map(play));
console.log(JSON.stringify(tally));
process.exit(tally.errors.length === 0 && tally.longest_wait_ms <= LONGEST_WAIT_MS ? 0 : 1);
