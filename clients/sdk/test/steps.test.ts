// What following a world sends, and in which order, so that a seat is never let go.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "@tenure/testing";
import type { Connection } from "../src/connection/connection.js";
import { TenureError } from "../src/errors.js";
import type { Link } from "../src/connection/link.js";
import { Steps } from "../src/world/steps.js";

type Request = Parameters<Link["subscribe"]>;

/** A seated follower on a link that keeps each request, and lists those that are ended. */
function seated() {
  const requests: Request[] = [];
  const unsubscribed: number[] = [];
  const reported: string[] = [];
  const connection = {
    settings: { nesting: 8, maxBackoff: 1 },
    link: {
      subscribe(...request: Request) {
        const index = requests.push(request) - 1;
        return () => unsubscribed.push(index);
      },
    },
    add: () => undefined,
    remove: () => undefined,
    report: ({ code }: TenureError) => reported.push(code),
  } as unknown as Connection;
  const follower = { step: () => undefined, ended: assert.ifError };
  const steps = new Steps(connection, "world.subscribe", { world: "w" }, follower);
  const request = (index: number) => {
    const [, fields, done, push] = requests[index] ?? assert.fail(`there is no request ${index}`);
    const close = (code: string) => push({ event: "closed", code });
    return { fields, done, close };
  };
  request(0).done({ result: { resume_token: "first" } });
  return { steps, request, requests, unsubscribed, reported };
}

test("a restart ends the old subscription only once the new one has the seat", () => {
  const { steps, request, unsubscribed } = seated();
  steps.restart();
  request(0).close("session_replaced");
  assert.deepEqual(unsubscribed, []);
  assert.equal(request(1).fields.resume_token, "first");
  request(1).done({ result: { resume_token: "second" } });
  assert.deepEqual(unsubscribed, [0]);
  steps.close();
  assert.deepEqual(unsubscribed, [0, 1]);
});

test("a seat is asked for again under one instance while its view fails", async () => {
  const { request, requests, reported } = seated();
  request(0).close("script_error");
  await eventually("it has asked again", () => requests.length === 2);
  request(1).done({ error: new TenureError("script_error", "the view fails") });
  await eventually("it has asked once more", () => requests.length === 3);
  assert.deepEqual(reported, ["script_error"]);
  const [first, last] = [request(0).fields, request(2).fields];
  assert.equal(typeof last.instance, "string");
  assert.equal(last.instance, first.instance);
  assert.equal(last.attempt, Number(first.attempt) + 2);
});
