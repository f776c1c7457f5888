// The global through which libraries, Vitest's own matchers among them, ask about the running file.
import { getCurrentTest } from "@vitest/runner";
import { errorOf } from "../failure";
import { unit } from "../worker/unit";

/** The matchers call this for an assertion that nothing awaited, about which they go on to warn. */
function onFilterStackTrace(stack = ""): string {
  if (unit.settings.major < 5) return stack;
  const error = errorOf({
    message: "this assertion is asynchronous, and was not awaited",
    hint: "put `await` before it",
  });
  throw Object.assign(error, { stack });
}

export function exposeWorkerState(): void {
  function get(): object | undefined {
    if (unit?.settings.dialect !== "vitest") return undefined;
    const environment = { name: unit.job.environment?.kind ?? "node" };
    return {
      filepath: unit.job.path,
      config: unit.settings,
      environment,
      current: getCurrentTest(),
      onFilterStackTrace,
    };
  }
  Object.defineProperty(globalThis, "__vitest_worker__", { get, configurable: true });
}
