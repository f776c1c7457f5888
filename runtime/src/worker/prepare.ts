// Gives a unit the globals, variables and set-up that its suite's own runner would.
import { addSerializer } from "@vitest/snapshot";
import { generate, jestGlobals } from "../jest";
import { vitest } from "../vitest";
import { prepareExpect } from "../vitest/expect";
import type { Unit } from "./unit";

export function prepare({ job, settings, mocks, registry }: Unit): void {
  const isJest = settings.dialect === "jest";
  const slot = String(job.slot);
  const variables = isJest
    ? { JEST_WORKER_ID: slot }
    : { VITEST_POOL_ID: slot, VITEST_WORKER_ID: slot, DEV: "1", PROD: "", SSR: job.environment ? "" : "1" };
  Object.assign(process.env, variables);
  Object.assign(
    globalThis,
    structuredClone(settings.defines),
    settings.globals && (isJest ? jestGlobals : vitest().globals),
  );
  prepareExpect();
  if (isJest) mocks.packageMocks = new Map(registry.lookUp({ packageMocks: { from: job.file } }));
}

export async function runSetupFiles({ context, settings, mocks, registry, timers }: Unit): Promise<void> {
  if ((settings.fakeTimers as { enableGlobally?: boolean } | null)?.enableGlobally) timers.use();
  for (const handle of context.serializers)
    addSerializer((await registry.import(registry.instance(handle))).default as never);
  for (const handle of context.setupFiles) await registry.start(registry.instance(handle)).pending;
  if (settings.automock) mocks.automock = generate;
}
