import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { sourcePath } from "./paths.ts";
import { ROW_NAMES } from "./rows.ts";

const MOST_SECONDS = 3600;

export const USAGE = `Usage: bench/run [OPTIONS]

Measures Tenure and its peers in turn, and writes the tables and charts into
docs/internals/performance.md.
It needs \`scripts/build --all\`, Debian's postgresql, and a machine that does nothing else.
Each measurement replaces its own earlier result in build/bench/results.json, and no other.

  --only ROW[,ROW]  Measure these rows, and their peers
  --no-peers        Measure Tenure alone, and leave the docs as they are
  --seconds N       Measure each load for N seconds, after a warm-up of at most N
  --tenure PATH     The program (build/tenure); failover_bench runs that of its own build
  --no-write        Leave the docs as they are
  --report-only     Measure nothing, and report the results that there are
  --help            Print this

Rows: ${ROW_NAMES.join(" ")}`;

export interface Options {
  rows: string[];
  tenure: string;
  seconds?: number;
  withPeers: boolean;
  measures: boolean;
  writesDocs: boolean;
  wantsHelp: boolean;
}

function parseRows(text?: string): string[] {
  const named = text?.split(",") ?? ROW_NAMES;
  const unknown = named.find((row) => !ROW_NAMES.includes(row));
  if (unknown === undefined) return ROW_NAMES.filter((row) => named.includes(row));
  throw new Error(`--only has the unknown row "${unknown}"; the rows are ${ROW_NAMES.join(", ")}`);
}

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (Number.isInteger(seconds) && seconds >= 1 && seconds <= MOST_SECONDS) return seconds;
  throw new Error(`--seconds is "${text}"; give a whole number from 1 to ${MOST_SECONDS}`);
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      only: { type: "string" },
      "no-peers": { type: "boolean" },
      seconds: { type: "string" },
      tenure: { type: "string" },
      "no-write": { type: "boolean" },
      "report-only": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  return {
    rows: parseRows(values.only),
    tenure: resolve(values.tenure ?? sourcePath("build/tenure")),
    seconds: values.seconds === undefined ? undefined : parseSeconds(values.seconds),
    withPeers: !values["no-peers"],
    measures: !values["report-only"],
    writesDocs: !values["no-write"] && !values["no-peers"],
    wantsHelp: values.help ?? false,
  };
}
