// Runs one test file: once for each of its units, each in a clean world with fresh modules.
import { startTests } from "@vitest/runner";
import { getTests } from "@vitest/runner/utils";
import { forgetNodes } from "../api/node";
import { forget, send } from "../engine";
import { openEnvironment } from "../environments";
import { errorOf, failureOf } from "../failure";
import { loaded } from "../loader/library";
import { forgetLookups } from "../loader/lookups";
import type { Context, Job, SnapshotCounts } from "../protocol";
import { closeSnapshots, openSnapshots } from "../vitest/snapshots";
import { enterWorld, leaveWorld, nextTask } from "../world";
import { replaceEnv } from "../world/env";
import { time } from "../world/schedule";
import { seen } from "../world/seen";
import { allow, forgetDeadline } from "./deadline";
import { hostFor } from "./host";
import { openInspector } from "./inspector";
import { prepare } from "./prepare";
import { gatherResults } from "./results";
import { Runner } from "./runner";
import { addEvidence } from "./scripted";
import { beginUnit, Unit } from "./unit";

/** A worker that has grown past this is replaced, whatever is leaking. */
const MEMORY_LIMIT = 520 * 2 ** 20;
const PATIENCE_MS = 40_000;
const { rss } = process.memoryUsage;
const NativePromise = Promise;

let context: Context;

export async function runJob(job: Job): Promise<void> {
  if (job.forget) {
    forget(job.forget);
    forgetLookups();
  }
  if (job.context) replaceEnv((context = job.context).env);
  const skipped = new Set(job.skipUnits);
  for (let hasMore = true; hasMore;) {
    const unit = beginUnit(new Unit(job, context, hostFor));
    const { runner, close } = await runUnit(unit, skipped);
    const isClean = await close();
    if (!isClean || (rss() > MEMORY_LIMIT && !context.inspect)) return send({ kind: "done", retire: true });
    const { rerun } = unit.database ?? {};
    if (job.database) job.database.reruns = rerun ? [...job.database.reruns, rerun] : [];
    if (rerun) continue;
    skipped.add(runner.chosen ?? 0);
    hasMore = runner.units.some((id) => !skipped.has(id));
  }
  send({ kind: "done", retire: false });
}

/** Rejects once nothing at all is left to happen, which means that what is being awaited never will. */
function stall(): Promise<never> {
  return new NativePromise((_, reject) => {
    time.onStall = () =>
      reject(
        errorOf({
          message: "the file awaits a promise that nothing can settle",
          hint: "look at what it awaits as it is imported, and at tests with no time-out",
        }),
      );
  });
}

async function runUnit(unit: Unit, skipped: Set<number>): Promise<{ runner: Runner; close(): Promise<boolean> }> {
  const { job, registry } = unit;
  enterWorld(context);
  const runner = new Runner(unit, skipped, openSnapshots());
  let [closeEnvironment, isCutShort]: [(() => unknown) | undefined, boolean] = [undefined, false];
  async function run(): Promise<void> {
    if (context.inspect) openInspector(context.inspect);
    if (job.environment) closeEnvironment = await openEnvironment(job.environment, unit.settings.dialect, registry);
    unit.environmentFetch = globalThis.fetch;
    prepare(unit);
    await startTests([job.path], runner);
    allow(PATIENCE_MS);
    await runner.cleanUp?.();
  }
  try {
    await NativePromise.race([run(), stall()]);
  } catch (error) {
    unit.failures.push(failureOf(error));
    isCutShort = true;
  }
  time.onStall = undefined;
  unit.failures.push(...unit.lastChecks.flatMap((check) => check() ?? []).map(failureOf));
  unit.stage?.close();
  unit.timers.useReal();
  await unit.database?.finish();
  await unit.fixtures?.finish();
  // A rejection is known to be unhandled only once the task that made it is over.
  await nextTask();
  if (unit.database?.rerun) {
    send({ kind: "unitAbandoned", rerun: unit.database.rerun });
    return { runner, close };
  }

  // A file that failed before it could show its units has just the one. A suite's are known.
  if (unit.isCollecting) {
    runner.units = job.scripted && "suite" in job.scripted ? job.scripted.suite.units : [0];
    runner.chosen = runner.units.find((id) => !skipped.has(id)) ?? 0;
    runner.announce();
  }
  const tests = gatherResults(runner, unit, isCutShort);
  if (context.evidence) addEvidence(unit, tests);
  const unfinished = runner.file ? getTests(runner.file).filter((test) => test.result?.state !== "pass") : [];
  const snapshots = await closeSnapshots(
    unfinished,
    runner.units.length === 1 && runner.chosen === 0 && unit.failures.length === 0 && !unit.filtered,
  ).catch((error): SnapshotCounts => {
    unit.failures.push(failureOf(error));
    return { written: 0, updated: 0, obsolete: 0 };
  });
  if (runner.chosen !== undefined) {
    const { timedOut, filtered, failures } = unit;
    const used = { modules: [...registry.used.keys()], exposed: [...registry.exposed], lookups: [...registry.lookups] };
    const observed = {
      ...used,
      seen: seen.report(),
      volatile: seen.volatile,
      placed: seen.isPlaced,
      blocked: seen.blocked,
      timedOut,
      filtered,
    };
    const hits = [...registry.used.values()].flatMap((code) => (code?.hits ? [code.hits] : []));
    for (const code of registry.used.values()) if (code?.counts) hits.push(new Uint8Array(code.counts.buffer));
    send({ kind: "unitEnded", tests, failures, snapshots, observed }, hits);
  }

  async function close(): Promise<boolean> {
    try {
      await closeEnvironment?.();
    } catch {
      // The window is thrown away whatever state the tests left it in.
    }
    loaded["fast-check"]?.resetConfigureGlobal();
    forgetNodes();
    forgetDeadline();
    return (await leaveWorld()) && !isCutShort;
  }
  return { runner, close };
}
