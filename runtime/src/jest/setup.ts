// What Jest does before a file, and before each test.
import type { Plugin } from "pretty-format";
import { unit } from "../worker/unit";
import { jest, jestGlobals } from ".";
import { jestExpect } from "./expect";
import { generate } from "./modules";
import { state } from "./state";

async function load(handle: number): Promise<unknown> {
  return (await unit.registry.import(unit.registry.instance(handle))).default;
}

/** A setup file may export a function, which is waited for. */
async function runAll(handles: number[], callsExports: boolean): Promise<void> {
  for (const handle of handles) {
    const instance = unit.registry.expose(unit.registry.instance(handle));
    await instance.pending;
    if (callsExports && typeof instance.exports === "function") await instance.exports();
  }
}

export async function setUpJest(): Promise<void> {
  const { job, context, settings, mocks, registry } = unit;
  // Loaded before any of the project's code can change the globals that it takes.
  jestExpect();
  // Of two folders with a mock of one name, the outer wins.
  mocks.packageMocks = new Map(registry.lookUp({ packageMocks: { from: job.file } }).toReversed());
  await runAll(context.setupFiles.slice(0, settings.earlySetupFiles), true);
  if (settings.globals) Object.assign(globalThis, jestGlobals());
  if ((settings.fakeTimers as { enableGlobally?: boolean } | null)?.enableGlobally) jest.useFakeTimers();
  for (const handle of context.serializers) state().serializers.push((await load(handle)) as Plugin);
  await runAll(context.setupFiles.slice(settings.earlySetupFiles), settings.major >= 30);
  if (settings.automock) mocks.automock = generate;
}

export function prepareJestTest(): void {
  const { settings } = unit;
  if (settings.resetModules) jest.resetModules();
  if (settings.clearMocks) jest.clearAllMocks();
  if (settings.resetMocks) {
    jest.resetAllMocks();
    // That emptied the mock functions which legacy timers are.
    if ((settings.fakeTimers as { legacyFakeTimers?: boolean } | null)?.legacyFakeTimers) jest.useFakeTimers();
  }
  if (settings.restoreMocks) jest.restoreAllMocks();
}
