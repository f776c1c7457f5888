// A worker: runs the test files that the engine sends, one at a time.
// The world comes first, so that the libraries below take its timers for the real ones.
import "../world/timers";
import Module from "node:module";
import { fileURLToPath } from "node:url";
import { setSafeTimers } from "@vitest/utils/timers";
import { greenroom } from "../api";
import { currentNode } from "../api/node";
import { divertSockets } from "../database/divert";
import { nextCommand, saveCode } from "../engine";
import { resident } from "../environments/resident";
import { failureOf, handlesByFile } from "../failure";
import { jest } from "../jest";
import { declarations } from "../jest/declare";
import { createRequire } from "../loader/require";
import { VITEST } from "../vitest";
import { watchExpect } from "../vitest/expect";
import { vi } from "../vitest/vi";
import { exposeWorkerState } from "../vitest/worker-state";
import { createWorld } from "../world";
import { isPool } from "../world/drivers";
import { watchValue } from "../world/guard";
import { network } from "../world/network";
import { precede } from "../world/seen";
import { runJob } from "./job";
import { hideProbes } from "./probes";
import { unit } from "./unit";

setSafeTimers();
hideProbes();
watchExpect();
exposeWorkerState();
precede(Module, "syncBuiltinESMExports", () => unit.mocks.syncBuiltins());
for (const api of [
  vi,
  jest,
  declarations.test,
  declarations.describe,
  greenroom,
  ...VITEST.map(({ module }) => module),
])
  watchValue(api);

const isResident = (file: string): boolean => resident.used.has(handlesByFile.get(file) ?? -1);

/** MSW's, which stamp their own log and draw an id for each request. */
const INTERCEPTORS = /\/node_modules\/@(mswjs\/interceptors|open-draft\/logger)\//;

createWorld({
  currentKey: () => currentNode()?.key ?? null,
  // A DOM library stamps each event, and React names its internals with a random suffix as it loads.
  isIncidental: (file) =>
    unit.registry.dependencyDepth > 0 ||
    Boolean(unit.stage?.isLoadingDependency) ||
    isPool(file) ||
    isResident(file) ||
    INTERCEPTORS.test(file),
  isResident,
  isLoadingResident: () => resident.dependencyDepth > 0,
  onUnhandled(error, kind) {
    if (unit.stage?.claim(error, kind === "unhandled rejection")) return;
    // The `skip` of a test's context ends the test by throwing.
    if (unit.settings.ignoreUnhandledErrors || (error as { code?: string } | null)?.code === "VITEST_PENDING") return;
    const [failure, test] = [failureOf(error), currentNode()];
    // Jest blames the test that is running, and Vitest the file.
    if (unit.settings.dialect === "jest" && test && !test.hasEnded)
      return void test.failures.push({ ...failure, message: `${kind}: ${failure.message}` });
    unit.failures.push({ ...failure, message: `${kind}${test ? ` during "${test.title}"` : ""}: ${failure.message}` });
  },
  createRequire: function create(path) {
    const file = String(path).startsWith("file:") ? fileURLToPath(String(path)) : String(path);
    const registry = resident.dependencyDepth > 0 ? resident : unit.registry;
    const from = registry.instances.get(handlesByFile.get(file) ?? -1);
    return from
      ? createRequire(registry, from)
      : createRequire(unit.registry, unit.mocks.caller(create), file.replace(/\/$/, "/index.js"));
  },
});
divertSockets();
network.calls = () => currentNode()?.requests;

async function serve(): Promise<never> {
  // The boot script has yet to turn V8's flags on.
  await undefined;
  for (;;) {
    const command = nextCommand();
    if (command.kind === "run") await runJob(command);
    else if (command.kind === "saveCode") saveCode(command.modules);
  }
}

// An error that gets this far is greenroom's own, and the worker can no longer be trusted.
const { abort } = process;
serve().catch((error: Error) => (require("node:fs").writeSync(2, `${error?.stack}\n`), abort()));
