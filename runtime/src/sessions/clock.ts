// The test's clock as sessions need it: no delay means no waiting, and drivers keep real time.
import { AsyncResource } from "node:async_hooks";
import type { Clock } from "@sinonjs/fake-timers";
import type { Activity } from "./activity";
import { kit } from "./kit";

type Callback = (...values: unknown[]) => void;
type Start = (callback: Callback, delay?: number, ...values: unknown[]) => unknown;

export interface TestClock {
  now: number;
  /** Always waits for the clock, whoever calls it. */
  after(delay: number, callback: () => void): unknown;
  cancel(timer: unknown): void;
  /** Runs the first timer if it is due by `moment`, and says whether it was. */
  runNext(moment: number): boolean;
  moveTo(moment: number): void;
}

interface Queue {
  timers?: Map<number, unknown>;
  timerHeap?: { peek(): { callAt: number } | undefined };
}

const adapted = new WeakMap<Clock, TestClock>();

export function adapt(clock: Clock, activity: Activity): TestClock {
  let known = adapted.get(clock);
  if (!known) adapted.set(clock, (known = takeOver(clock, activity)));
  return known;
}

function takeOver(clock: Clock, activity: Activity): TestClock {
  const [queue, after] = [clock as unknown as Queue, kit.spareDrivers(clock) as Start];
  const cancel = clock.clearTimeout as (timer: unknown) => void;
  for (const name of ["setTimeout", "setInterval"] as const) {
    const original = clock[name] as Start;
    const start: Start = (callback, delay, ...values) => {
      if (typeof callback !== "function") return original(callback, delay);
      const isAtOnce = name === "setTimeout" && !(Number(delay) >= 1);
      // Who is signed in must reach the callback, as it would through a real timer.
      const bound = AsyncResource.bind(callback);
      const timer = original(bound, delay, ...values);
      if (isAtOnce)
        activity.soon(
          "a timer with no delay",
          () => queue.timers?.has(Number(timer)) && (cancel(timer), bound(...values)),
        );
      return timer;
    };
    // The clock keeps on each function what it needs to put the real one back.
    Reflect.set(clock, name, Object.assign(start, original));
  }
  return {
    get now() {
      return clock.now;
    },
    after: (delay, callback) => after(callback, delay),
    cancel,
    runNext: (moment) => (queue.timerHeap?.peek()?.callAt ?? Infinity) <= moment && (clock.next(), true),
    moveTo: (moment) => void clock.tick(Math.max(0, moment - clock.now)),
  };
}
