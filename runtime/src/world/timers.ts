// Node's timers and monotonic clocks, on a schedule that can skip. Importing this installs them.
import { AsyncResource } from "node:async_hooks";
import timers from "node:timers";
import promises from "node:timers/promises";
import { promisify } from "node:util";
import { type Appointment, now, real, schedule, time } from "./schedule";

type Callback = (...values: unknown[]) => void;

const numbered = new Map<number, Timeout>();
let lastNumber = 0;

class Timeout extends AsyncResource {
  // Frameworks keep timers behind proxies, through which truly private fields cannot be read.
  private _appointment?: Appointment;
  private _number?: number;
  private _isHeld = true;
  private readonly _values: unknown[];
  // Libraries recognise Node's timers by these names.
  _destroyed = false;

  constructor(
    public _onTimeout: Callback | null,
    readonly _idleTimeout: number,
    readonly _repeat: number | null,
    values: unknown[],
  ) {
    super("Timeout");
    this._values = values;
    this.refresh();
  }

  refresh(): this {
    if (this._appointment) this._appointment.keep = undefined;
    if (!this._onTimeout) return this;
    this._destroyed = false;
    this._appointment = schedule(this._idleTimeout, () => {
      const callback = this._onTimeout;
      if (this._repeat === null) this._destroyed = true;
      else this.refresh();
      if (callback) this.runInAsyncScope(callback, this, ...this._values);
    });
    return this;
  }

  close(): this {
    [this._onTimeout, this._destroyed] = [null, true];
    if (this._number) numbered.delete(this._number);
    return this.refresh();
  }

  ref(): this {
    this._isHeld = true;
    return this;
  }

  unref(): this {
    this._isHeld = false;
    return this;
  }

  hasRef(): boolean {
    return this._isHeld;
  }

  [Symbol.toPrimitive](): number {
    numbered.set((this._number ??= ++lastNumber), this);
    return this._number;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

function start(callback: Callback, delay: unknown, repeats: boolean, values: unknown[]): Timeout {
  // Node's own function throws Node's own error.
  if (typeof callback !== "function") real.setTimeout(callback);
  const ms = Number(delay) >= 1 && Number(delay) < 2 ** 31 ? Math.trunc(Number(delay)) : 1;
  return new Timeout(callback, ms, repeats ? ms : null, values);
}

function clear(timer: unknown): void {
  const own = typeof timer === "number" || typeof timer === "string" ? numbered.get(Number(timer)) : timer;
  if (own instanceof Timeout) own.close();
  else if (typeof timer === "object") real.clearTimeout(timer as NodeJS.Timeout);
}

function wait(callback: () => void, delay = 0): { close(): void } {
  return time.onTestClock?.(callback, delay) ?? start(callback, delay, false, []);
}

const realSleep = promises.setTimeout;

function sleep<T>(delay?: number, value?: T, options: { signal?: AbortSignal } = {}): Promise<T> {
  const { signal } = options;
  if (signal?.aborted) return realSleep(delay, value, options) as Promise<T>;
  return new Promise((resolve) => {
    const onAbort = (): void => {
      timer.close();
      resolve(sleep(delay, value, options));
    };
    const onTime = (): void => {
      signal?.removeEventListener("abort", onAbort);
      resolve(value as T);
    };
    const timer = wait(onTime, delay);
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

const replacements = {
  setTimeout: (callback: Callback, delay?: number, ...values: unknown[]) => start(callback, delay, false, values),
  setInterval: (callback: Callback, delay?: number, ...values: unknown[]) => start(callback, delay, true, values),
  clearTimeout: (timer: unknown) => clear(timer),
  clearInterval: (timer: unknown) => clear(timer),
  setImmediate(callback: Callback, ...values: unknown[]) {
    const { era } = time;
    return real.setImmediate(typeof callback === "function" ? () => era === time.era && callback(...values) : callback);
  },
};
Object.defineProperty(replacements.setTimeout, promisify.custom, { value: sleep });
Object.defineProperty(replacements.setImmediate, promisify.custom, { value: promises.setImmediate });
Object.assign(globalThis, replacements);
Object.assign(timers, replacements);
Object.assign(promises, {
  setTimeout: sleep,
  async *setInterval<T>(delay?: number, value?: T, options?: { signal?: AbortSignal }) {
    for (;;) yield await sleep(delay, value, options);
  },
});
promises.scheduler.wait = (delay, options) => sleep(delay, undefined, options);

AbortSignal.timeout = (delay) => {
  const controller = new AbortController();
  wait(() => controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError")), delay);
  return controller.signal;
};

const [{ bigint: nanoseconds }, { uptime }] = [process.hrtime, process];
const bigint = (): bigint => nanoseconds() + BigInt(time.skipped) * 1_000_000n;
function hrtime([seconds, rest] = [0, 0]): [number, number] {
  const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(rest);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}
Object.assign(process, { hrtime: Object.assign(hrtime, { bigint }), uptime: () => uptime() + time.skipped / 1000 });
Object.getPrototypeOf(performance).now = now;

/** Timers that go on working under fake ones. */
export const { setTimeout, setInterval, clearTimeout } = replacements;

export function forgetTimers(): void {
  numbered.clear();
}
