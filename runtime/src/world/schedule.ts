// The queue behind every timer, and the skipping of time in which nothing can happen.
//
// No timer here holds the event loop open. So when Node finds that nothing else does either (no I/O, no job on
// the thread pool, no child, no immediate) and says `beforeExit`, the worker is provably idle, and every clock
// can move to the next timer.
import { Heap } from "./heap";

export const real = {
  setTimeout: globalThis.setTimeout,
  clearTimeout: globalThis.clearTimeout,
  setImmediate: globalThis.setImmediate,
  now: performance.now.bind(performance),
};

export interface Appointment {
  due: number;
  order: number;
  /** Absent once it has been called off. */
  keep?: () => void;
}

export const time = {
  /** How far the clocks that tests read are ahead of the real ones, in milliseconds. */
  skipped: 0,
  /** Cleared once the unit has touched something that keeps its own time. */
  maySkip: true,
  /** Rises with each unit, so that callbacks of an earlier one can be dropped. */
  era: 0,
  /** Set while a unit's last work runs out, during which its timers no longer count. */
  isDraining: false,
  /** While sessions are open: starts a timer on the test's clock, for waits that fake timers do not reach. */
  onTestClock: undefined as ((callback: () => void, delay: number) => { close(): void } | undefined) | undefined,
  /** Called once, when only timers are left, and before any time is skipped. */
  onIdle: undefined as (() => void) | undefined,
  /** Called when nothing at all is left to happen. */
  onStall: undefined as (() => void) | undefined,
};

/** What Node itself calls between two timers. */
const runTicks = (process as NodeJS.Process & { _tickCallback(): void })._tickCallback;
const queue = new Heap<Appointment>();
let order = 0;
let alarm: { due: number; timer: NodeJS.Timeout } | undefined;

export const now = (): number => real.now() + time.skipped;

/** The time of a compiler, a build or a browser is not the test's, and must not run out its time-out. */
export function offTheClock<T>(work: () => T): T {
  const started = real.now();
  try {
    return work();
  } finally {
    time.skipped -= Math.floor(real.now() - started);
  }
}

export function schedule(delay: number, keep: () => void): Appointment {
  const appointment = { due: Math.floor(now()) + delay, order: order++, keep };
  queue.add(appointment);
  if (!alarm || appointment.due < alarm.due) setAlarm(appointment.due);
  return appointment;
}

function setAlarm(due: number): void {
  if (alarm) real.clearTimeout(alarm.timer);
  alarm = { due, timer: real.setTimeout(ring, Math.max(1, due - now())).unref() };
}

function next(): Appointment | undefined {
  while (queue.first && !queue.first.keep) queue.removeFirst();
  return queue.first;
}

/** As in Node, timers that are due go ahead of immediates, and promises settle between one and the next. */
function ring(): void {
  if (alarm) real.clearTimeout(alarm.timer);
  alarm = undefined;
  try {
    for (let moment = now(), appointment; (appointment = next()) && appointment.due <= moment; runTicks()) {
      queue.removeFirst();
      appointment.keep?.();
    }
  } finally {
    if (queue.first) setAlarm(queue.first.due);
  }
}

function onIdle(): void {
  const waiting = time.onIdle;
  time.onIdle = undefined;
  if (waiting) return void real.setImmediate(waiting);
  const appointment = time.isDraining ? undefined : next();
  if (!appointment && time.onStall) return void real.setImmediate(time.onStall);
  if (appointment && time.maySkip) {
    time.skipped += Math.max(0, Math.ceil(appointment.due - now()));
    return void real.setImmediate(ring);
  }
  if (appointment) setAlarm(appointment.due);
  alarm?.timer.ref();
}

export function clearSchedule(): void {
  queue.clear();
  if (alarm) real.clearTimeout(alarm.timer);
  alarm = undefined;
  time.era += 1;
}

// Libraries clean up on `beforeExit`, so they must not hear of it.
const emit = process.emit as (...all: unknown[]) => boolean;
process.emit = function (this: NodeJS.Process, event: string, ...rest: unknown[]) {
  return event === "beforeExit" ? (onIdle(), true) : emit.call(this, event, ...rest);
} as typeof process.emit;
