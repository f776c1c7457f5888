// Drivers keep real time. Their time-outs and retries are about a real connection, which does not wait for a test.
import type { Clock } from "@sinonjs/fake-timers";
import { callSites, isRuntimeFile } from "../failure";
import { setInterval, setTimeout } from "./timers";

const POOLS = "pg|pg-pool|pg-cursor|postgres(-\\d+)?|knex|tarn|generic-pool";
const DRIVERS = new RegExp(
  `^node:|/node_modules/(${POOLS}|mysql2?|mongodb|ioredis|@redis|@prisma|@electric-sql|undici|ws|avvio)/`,
);
const POOL = new RegExp(`/node_modules/(${POOLS})/`);
/** Between a caller and the clock are the global function and, in a session, one more. */
const FRAMES = 4;

const unfaked = { setTimeout, setInterval, setImmediate, queueMicrotask, nextTick: process.nextTick };
const spared = new WeakMap<Clock, Clock["setTimeout"]>();

/** Whether the file's use of the date and of chance is only for keeping connections. */
export const isPool = (file: string): boolean => POOL.test(file);

/** Returns a `setTimeout` that waits for the clock whoever calls it. */
export function spareDrivers(clock: Clock): Clock["setTimeout"] {
  const after = spared.get(clock) ?? clock.setTimeout;
  if (spared.has(clock)) return after;
  spared.set(clock, after);
  for (const [name, real] of Object.entries(unfaked)) {
    const fake = Reflect.get(clock, name) as Function;
    const start = (...values: unknown[]): unknown => {
      const caller = callSites(start, FRAMES)
        .map((site) => site.getFileName() ?? "")
        .find((file) => !isRuntimeFile(file));
      return Reflect.apply(DRIVERS.test(caller ?? "") ? real : fake, undefined, values);
    };
    // The clock keeps on each function what it needs to put the real one back.
    Reflect.set(clock, name, Object.assign(start, fake));
  }
  return after;
}
