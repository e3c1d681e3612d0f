// The files that bench/run reads and writes.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { splice } from "./markdown.ts";
import { sourcePath } from "./paths.ts";
import { chartsOf, reportOf } from "./report.ts";
import type { Results } from "./results.ts";

export const RESULTS_FILE = "build/bench/results.json";
export const PAGE_FILE = "docs/internals/performance.md";

/** All at once, so that an interrupted run leaves no half of a file. */
function replace(relative: string, text: string): void {
  const path = sourcePath(relative);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

export function loadResults(): Results | undefined {
  const path = sourcePath(RESULTS_FILE);
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Results;
  } catch {
    throw new Error(`${RESULTS_FILE} cannot be read as JSON; mend or delete it`);
  }
}

export function saveResults(results: Results): void {
  replace(RESULTS_FILE, JSON.stringify(results, null, 2) + "\n");
}

export function writeDocs(results: Results): void {
  replace(PAGE_FILE, splice(readFileSync(sourcePath(PAGE_FILE), "utf8"), reportOf(results)));
  for (const { path, svg } of chartsOf(results)) replace(join(dirname(PAGE_FILE), path), svg);
}
