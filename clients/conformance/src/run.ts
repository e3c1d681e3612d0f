// One scenario, from its first step to its last.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN, type Cluster } from "@tenure/testing";
import type { Driver } from "./driver.js";
import { Network } from "./network.js";
import { filled, mismatch, numbers } from "./patterns.js";
import type { Json, JsonMap, Outcome, Scenario, Step } from "./scenario.js";

const STEP_PATIENCE = 45_000;
/** Some faults start nodes. */
const FAULT_PATIENCE = 120_000;
const POLL_INTERVAL = 25;
/** So that a busy machine does not make a client change gateways, unless a scenario wants that. */
const USUAL_OPTIONS = { silence_timeout: 60_000, max_backoff: 500 };

/** Fails with the last complaint if the check does not pass in time. */
async function until(complaint: () => string | undefined | Promise<string | undefined>) {
  for (const deadline = Date.now() + STEP_PATIENCE; ; await sleep(POLL_INTERVAL)) {
    const fault = await complaint();
    if (fault === undefined) return;
    if (Date.now() > deadline) throw new Error(fault);
  }
}

function inTime<T>(work: Promise<T>, complaint: string, patience = STEP_PATIENCE): Promise<T> {
  const late = sleep(patience, undefined, { ref: false });
  return Promise.race([work, late.then(() => Promise.reject(new Error(complaint)))]);
}

function complaintOf({ expect, fails }: Step, { result, error }: Outcome): string | undefined {
  if (fails !== undefined)
    return error ? mismatch(fails, error) : `it gave ${JSON.stringify(result)}, and should fail`;
  if (error) return `it failed with ${JSON.stringify(error)}`;
  return expect === undefined ? undefined : mismatch(expect, result);
}

export class Run {
  static #count = 0;

  readonly #id = `s${++Run.#count}`;
  readonly #variables: JsonMap = {};
  /** News by "handle.kind", and by the name of a `start` its outcomes, in the order that they came. */
  readonly #logs = new Map<string, Json[]>();
  readonly #started = new Map<string, number>();
  readonly #clients: string[] = [];
  /** While tokens are withheld, what gives those that are wanted. */
  #withheld: (() => void)[] | undefined;

  private constructor(
    private readonly cluster: Cluster,
    private readonly network: Network,
    private readonly driver: Driver,
  ) {}

  /** `logIn` gives the token of a subject at the cluster's identity provider. */
  static async play(
    scenario: Scenario,
    cluster: Cluster,
    driver: Driver,
    logIn: (subject: string) => string,
  ): Promise<void> {
    const run = new Run(cluster, await Network.start(cluster, scenario.link), driver);
    try {
      run.#variables.login_token = logIn(run.#id);
      await run.#prepare(scenario.game);
      for (const [index, step] of scenario.steps.entries()) {
        await run.#repeat(step).catch((cause: unknown) => {
          const where = `step ${index + 1}, ${JSON.stringify(step).slice(0, 200)}`;
          throw new Error(`${where}\n${(cause as Error).message}`);
        });
      }
      const expected = scenario.steps.map(({ heard }) => heard);
      for (const [name, log] of run.#logs) {
        if (name.endsWith(".error") && !expected.includes(name))
          assert.deepEqual({ [name]: log }, {});
      }
    } finally {
      for (const on of run.#clients) await run.#order({ do: "close", on });
      await run.network.stop();
    }
  }

  async #prepare(game: string | undefined): Promise<void> {
    const id = this.#id;
    const world = `world-${id}`;
    if (game) await this.cluster.call("a", "world.create", { game, world });
    const owner = await this.cluster.ownerOf(world);
    const [other, spare] = this.cluster.names.filter((name) => name !== owner);
    const users = { ada: `ada-${id}`, bob: `bob-${id}` };
    Object.assign(this.#variables, { id, world, owner, other, spare, ...users });
  }

  async #repeat(template: Step): Promise<void> {
    for (const n of numbers(template.repeat ?? [1, 1])) {
      const step = filled(template, { ...this.#variables, n }) as Step;
      if (step.fault !== undefined)
        await this.#inflict(step.fault, step.node as string | undefined);
      else if (step.heard !== undefined) await this.#hear(step.heard, step.expect ?? []);
      else if (step.await !== undefined) await this.#await(step.await, step.expect);
      else if (step.start !== undefined) this.#start(step.start, step);
      else await this.#check(step);
    }
  }

  async #inflict(fault: string, node: string | undefined): Promise<void> {
    if (fault === "withhold_tokens") {
      this.#withheld = [];
    } else if (fault === "release_tokens") {
      for (const give of this.#withheld ?? []) give();
      this.#withheld = undefined;
    } else {
      await inTime(this.network.inflict(fault, node), "the fault did not end", FAULT_PATIENCE);
    }
  }

  #log(name: string): Json[] {
    const log = this.#logs.get(name) ?? [];
    this.#logs.set(name, log);
    return log;
  }

  #hear(name: string, pattern: Json): Promise<void> {
    return until(() => mismatch(pattern, this.#log(name)));
  }

  #start(name: string, step: Step): void {
    this.#started.set(name, (this.#started.get(name) ?? 0) + 1);
    void this.#ask(step).then((outcome) => this.#log(name).push(outcome));
  }

  async #await(name: string, pattern: Json | undefined): Promise<void> {
    const [outcomes, count = 1] = [this.#log(name), this.#started.get(name)];
    await until(() =>
      outcomes.length < count ? `${outcomes.length} of ${count} have settled` : undefined,
    );
    const fault = mismatch(pattern ?? outcomes.map(() => ({ error: null })), outcomes);
    if (fault) throw new Error(fault);
  }

  async #check(step: Step): Promise<void> {
    await until(async () => {
      const outcome = await inTime(this.#ask(step), "no answer came");
      if (step.save) this.#variables[step.save] = outcome.result;
      const fault = complaintOf(step, outcome);
      if (fault && !step.eventually) throw new Error(fault);
      return fault;
    });
  }

  #ask(step: Step): Promise<Outcome> {
    if (step.server !== undefined) return this.#callServer(step.server, step);
    const own = ["expect", "fails", "save", "start", "repeat", "eventually", "note"];
    const order = Object.fromEntries(Object.entries(step).filter(([key]) => !own.includes(key)));
    return step.do === "connect" ? this.#connect(order) : this.#order(order);
  }

  /** Not through a proxy, and at the node that no scenario harms by itself. */
  async #callServer(
    op: string,
    { fields = {}, user, token = ADMIN_TOKEN }: Step,
  ): Promise<Outcome> {
    const response = await fetch(`${this.cluster.url(this.#variables.spare as string)}/v1/${op}`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${token as string}`,
        ...(typeof user === "string" && { "X-Tenure-User": user }),
      },
      body: JSON.stringify(fields),
    });
    return (await response.json()) as Outcome;
  }

  #connect({
    via,
    token_for: user,
    lifetime = "1h",
    renews,
    ...options
  }: JsonMap): Promise<Outcome> {
    const { owner, other, spare } = this.#variables;
    const urls = ((via ?? [other, spare, owner]) as string[]).map((node) => this.network.url(node));
    const sign = () =>
      (this.#variables.last_token = this.cluster.token(user as string, lifetime as string));
    const give = () => void this.#order({ do: "give_token", on: options.as, token: sign() });
    const order: JsonMap = { ...USUAL_OPTIONS, ...options, urls };
    if (renews) order.asks_for_tokens = true;
    else if (user) order.token = sign();
    this.#clients.push(options.as as string);
    return this.#order(order, (kind) => {
      if (kind !== "token_wanted") return;
      if (this.#withheld) this.#withheld.push(give);
      else give();
    });
  }

  /** Scenarios share the driver, so each has handles of its own. */
  #order(order: JsonMap, alsoHear?: (kind: string) => void): Promise<Outcome> {
    const own = (name: Json | undefined) =>
      typeof name === "string" ? `${this.#id}/${name}` : undefined;
    const as = own(order.as);
    if (as) {
      this.driver.listeners.set(as, (kind, value) => {
        this.#log(`${order.as as string}.${kind}`).push(value);
        alsoHear?.(kind);
      });
    }
    return this.driver.order({ ...order, as, on: own(order.on) });
  }
}
