// Gives each process and thread that code starts the variables that keep it from the developer's own database.
import type threads from "node:worker_threads";
import type { DatabaseAccess } from "../protocol";

/** What `guard.cjs` finds in `GREENROOM_GUARD`. */
export interface Guard extends Pick<DatabaseAccess, "env" | "forbidden"> {
  /** The path of `guard.cjs`. */
  script: string;
  /** For a `migrate` command: the file that lists the variables that it reads. */
  log?: string;
}

type Variables = NodeJS.ProcessEnv;
type Start = (this: unknown, ...values: unknown[]) => unknown;

/** Postgres refuses a connection that asks for a setting which it does not know. greenroom's proxy does not. */
const UNWELCOME = "-c greenroom_tests_may_not_connect_here=on";

function guarded(env: Variables, guard: Guard): Variables {
  const add = (option: string, others = ""): string =>
    others.includes(option) ? others : `${option} ${others}`.trim();
  const NODE_OPTIONS = add(`--require ${JSON.stringify(guard.script)}`, env.NODE_OPTIONS);
  // A `migrate` command is given a real server, and not the proxy.
  const mayStray = guard.forbidden.length > 0 && !guard.log && env.PGOPTIONS !== "";
  const options = mayStray && { PGOPTIONS: add(UNWELCOME, env.PGOPTIONS) };
  return { ...env, ...options, NODE_OPTIONS, GREENROOM_GUARD: JSON.stringify(guard) };
}

/** `current` gives nothing while there is nothing to guard. */
export function guardProcesses(module: typeof import("node:child_process"), current: () => Guard | undefined): void {
  function amend(holder: object, name: string, change: (values: unknown[], guard: Guard) => void): void {
    const original = Reflect.get(holder, name) as Start;
    Reflect.set(holder, name, function (this: unknown, ...values: unknown[]) {
      const guard = current();
      if (guard) change(values, guard);
      return original.apply(this, values);
    });
  }
  amend(module.ChildProcess.prototype, "spawn", ([given], guard) => {
    const options = given as { envPairs?: string[] };
    const env = Object.fromEntries((options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
    options.envPairs = Object.entries(guarded(env, guard)).map((pair) => pair.join("="));
  });
  for (const name of ["spawnSync", "execFileSync", "execSync"]) {
    amend(module, name, (values, guard) => {
      const index = name === "execSync" || (values[1] && !Array.isArray(values[1])) ? 1 : 2;
      const options = values[index] as { env?: Variables } | undefined;
      values[index] = { ...options, env: guarded(options?.env ?? process.env, guard) };
    });
  }
}

export function guardThread(options: threads.WorkerOptions = {}, guard?: Guard): threads.WorkerOptions {
  const { env = process.env } = options;
  return guard && typeof env === "object" ? { ...options, env: guarded(env, guard) } : options;
}
