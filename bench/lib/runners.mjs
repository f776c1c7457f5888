// The command lines of greenroom and its peers.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { environment, run } from "./process.mjs";

const BENCH = path.dirname(import.meta.dirname);
const GREENROOM = path.resolve(process.env.GREENROOM_BIN ?? path.join(BENCH, "../target/release/greenroom"));
const BUN = path.join(BENCH, "node_modules/.bin/bun");
const JEST_CACHE = "--cacheDirectory=node_modules/.cache/jest";
const CPUS = os.availableParallelism();

if (!fs.existsSync(GREENROOM)) throw new Error(`there is no ${GREENROOM}: run \`npm run build\` first`);

export const greenroom = (...flags) => ({ program: GREENROOM, args: ["test", ...flags] });

export const vitest = (...args) => ({ program: "node_modules/.bin/vitest", args });

const jest = (...args) => ({ program: "node_modules/.bin/jest", args: [JEST_CACHE, ...args] });

/** `--parallel` gives each file a fresh global object: the isolation that the other runners have by default. */
export const bun = (flags, workers = CPUS) => ({
  program: BUN,
  args: ["test", `--parallel=${workers}`, ...flags, "./src"],
});

/** A whole suite under its own runner. Both leave a CPU idle unless they are told how many workers to use. */
export function ownRunner(suite, reportFile) {
  const flags = ["--silent", `--maxWorkers=${CPUS}`, `--outputFile=${reportFile}`];
  return suite.runner === "jest" ? jest("--json", ...flags) : vitest("run", "--reporter=json", ...flags);
}

/** The test files that the suite's own runner chooses, by imports, for the one file that differs from the last commit. */
export async function selectedByImports(suite, cwd, file, { timeout }) {
  const isJest = suite.runner === "jest";
  const command = isJest
    ? jest("--listTests", "--json", "--findRelatedTests", file)
    : vitest("list", "--filesOnly", "--changed", "--json");
  const listed = JSON.parse((await run(cwd, command, { timeout, capture: true, mustPass: true })).stdout);
  return listed.map((entry) => path.relative(cwd, isJest ? entry : entry.file));
}

/** Synchronous, so that it can also run while this process exits. */
export function stopServer(cwd) {
  spawnSync(GREENROOM, ["stop"], { cwd, env: environment(), stdio: "ignore", timeout: 20_000 });
}
