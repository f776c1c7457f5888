// Gives a unit the globals, variables and set-up that its suite's own runner would.
import { addSerializer } from "@vitest/snapshot";
import { jest } from "../jest";
import { setUpJest } from "../jest/setup";
import { vitest } from "../vitest";
import { prepareExpect } from "../vitest/expect";
import { pinEnv } from "../world/env";
import type { Unit } from "./unit";

/** An environment may take it away. */
const clone = structuredClone;

export function prepare({ job, settings, database, fixtures }: Unit): void {
  const isJest = settings.dialect === "jest";
  const slot = String(job.slot);
  const variables = isJest
    ? { JEST_WORKER_ID: slot }
    : { VITEST_POOL_ID: slot, VITEST_WORKER_ID: slot, DEV: "1", PROD: "", SSR: job.environment ? "" : "1" };
  Object.assign(process.env, variables);
  Object.assign(globalThis, clone(settings.defines), settings.globals && (isJest ? { jest } : vitest().globals));
  prepareExpect();
  pinEnv(database?.access.env ?? {});
  database?.open();
  fixtures?.open();
}

export async function runSetupFiles({ context, settings, registry }: Unit): Promise<void> {
  if (settings.dialect === "jest") return setUpJest();
  for (const handle of context.serializers)
    addSerializer((await registry.import(registry.instance(handle))).default as never);
  for (const handle of context.setupFiles) await registry.start(registry.instance(handle)).pending;
}
