// Plays every scenario against one driver, on a cluster of three nodes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Cluster, MockProvider, sourcePath } from "@tenure/testing";
import { Driver } from "./driver.js";
import { Run } from "./run.js";
import { readScenarios, runsAlone, type Scenario } from "./scenario.js";

const SETTINGS = {
  "auth.guests": true,
  "auth.guest_token_lifetime": "4s",
  // So that a scenario can make a world forget a client's stream, by opening others.
  "limits.streams_per_user": 2,
};

function readGames(folder: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(folder).map((file) => [
      file.replace(".lua", ""),
      readFileSync(join(folder, file), "utf8"),
    ]),
  );
}

/** `command` starts the driver. TENURE_SCENARIOS may hold a pattern for the names of those to play. */
export function conforms(name: string, command: string[]): void {
  const wanted = new RegExp(process.env.TENURE_SCENARIOS ?? "");
  const scenarios = readScenarios(sourcePath("clients/conformance/scenarios")).filter((each) =>
    wanted.test(each.name),
  );

  describe(name, () => {
    let cluster: Cluster;
    let driver: Driver;
    let login: MockProvider;

    before(async () => {
      driver = new Driver(command);
      const games = readGames(sourcePath("clients/conformance/games"));
      login = await MockProvider.start("login");
      cluster = await Cluster.start({ nodes: 3, games, settings: SETTINGS, config: login.config });
    });
    after(async () => {
      const end = await driver.stop();
      await cluster.stop();
      login.stop();
      assert.equal(end, "status 0", `once its input had ended, the driver ended with ${end}`);
    });

    const play = (scenario: Scenario) =>
      Run.play(scenario, cluster, driver, (subject) => login.token(subject));

    test("on a healthy cluster", { concurrency: 6 }, async (t) => {
      const together = scenarios.filter((each) => !runsAlone(each));
      await Promise.all(together.map((each) => t.test(each.name, () => play(each))));
    });

    for (const scenario of scenarios.filter(runsAlone)) {
      test(scenario.name, async () => {
        await cluster.heal();
        await play(scenario);
      });
    }
  });
}
