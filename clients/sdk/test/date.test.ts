// A device whose date is wrong, or changes, or which sleeps.
import assert from "node:assert/strict";
import { after, before, describe, test, type TestContext } from "node:test";
import type { ClientOptions } from "@tenure/client";
import { Cluster, eventually, Proxy } from "@tenure/testing";
import WebSocket from "ws";
import { decode, encode } from "../src/state/value.js";
import { connect, failure } from "./support.js";

/** A player who drops leaves at once. */
const STRICT = `return { id = "strict", sessions = { reconnect = 0 } }`;
const trueDate = Date.now.bind(Date);

describe("a client", () => {
  let cluster: Cluster;

  /** Gives a join whose request is on its way, through a proxy that holds it. */
  async function heldJoin(t: TestContext, options: Partial<ClientOptions> = {}) {
    const proxy = await Proxy.start(cluster.url());
    const client = connect(t, {
      url: proxy.url,
      user: "bob",
      pingInterval: 60_000,
      silenceTimeout: 60_000,
      ...options,
    });
    t.after(() => proxy.stop());
    await client.connected();
    proxy.holdsRequests = true;
    const joined = client.join("strict");
    await eventually("the join is on its way", () => proxy.isHolding);
    return { proxy, joined };
  }

  before(async () => {
    cluster = await Cluster.start({ games: { strict: STRICT } });
  });
  after(() => cluster.stop());

  for (const error of [-120_000, 120_000]) {
    test(`keeps its seat past its token's expiry with a date ${error} ms out`, async (t) => {
      t.mock.method(Date, "now", () => trueDate() + error);
      let issued = 0;
      const token = () => cluster.token("ada", ++issued === 1 ? "8s" : "1h");
      const client = connect(t, { url: cluster.url(), token });
      const world = await client.create("strict");
      // The gateway ends this client when a token expires that was issued after the other's.
      const witness = connect(t, { url: cluster.url(), token: cluster.token("eve", "9s") });
      await witness.lobby("strict").then((lobby) => lobby.on("closed", () => undefined));
      await eventually("the later token has expired", () => witness.status.state === "closed");
      assert.equal((await world.meta()).member_count, 1);
      assert.deepEqual([world.closedBy, issued], [undefined, 2]);
    });
  }

  test("sends a request again although its date has jumped", async (t) => {
    const { proxy, joined } = await heldJoin(t);
    t.mock.method(Date, "now", () => trueDate() + 3_600_000);
    proxy.cut();
    assert.deepEqual((await joined).members, ["bob"]);
  });

  test("does not send a write again after a sleep that its key may not have outlasted", async (t) => {
    // To a device that has slept, the gateway's clock has jumped ahead of its own timers.
    let slept = 0;
    const openSocket = (url: string) => {
      const socket = new WebSocket(url);
      const emit = socket.emit.bind(socket);
      socket.emit = (name: string, ...args: unknown[]) => {
        if (name !== "message") return emit(name, ...args);
        const frame = decode(new Uint8Array(args[0] as ArrayBuffer)) as {
          result?: { now?: number };
        };
        if (frame.result?.now) frame.result.now += slept;
        return emit(name, encode(frame), true);
      };
      return socket;
    };
    const { proxy, joined } = await heldJoin(t, { openSocket });
    slept = 3_600_000;
    proxy.cut();
    const { code, outcomeUnknown } = await failure(joined);
    assert.deepEqual([code, outcomeUnknown], ["timeout", true]);
  });
});
