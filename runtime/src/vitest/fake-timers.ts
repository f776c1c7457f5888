// The one fake clock behind `vi`, `jest` and `clock`.
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import type { Clock, Config } from "@sinonjs/fake-timers";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import type { Settings } from "../protocol";
import { wallNow } from "../world/calendar";
import { spareDrivers } from "../world/drivers";
import { seen } from "../world/seen";

export type TimerOptions = Omit<Config, "toFake"> & {
  toFake?: string[];
  toNotFake?: string[];
  /** Jest's names. */
  doNotFake?: string[];
  advanceTimers?: boolean | number;
  timerLimit?: number;
  legacyFakeTimers?: boolean;
};

const START = Date.UTC(2025, 0, 1);
/** Promises, streams and frameworks' schedulers go on working while a test's clock stands still. */
const IMMEDIATE = ["nextTick", "queueMicrotask", "setImmediate", "clearImmediate"];

export class FakeTimers {
  private clock?: Clock;
  /** `date` fakes nothing else, and `test` ends with the test. */
  private kind?: "timers" | "date" | "test";

  constructor(
    private readonly settings: Settings,
    private readonly sparesDrivers: boolean,
  ) {}

  get isFake(): boolean {
    return this.kind === "timers" || this.kind === "test";
  }

  get mockedTime(): number | undefined {
    return this.clock?.now;
  }

  /** The clock, for a call that needs timers to be fake. */
  get running(): Clock {
    if (this.clock && this.isFake) return this.clock;
    const owner = this.settings.dialect === "jest" ? "jest" : "vi";
    throw errorOf({
      message: "A function to advance timers was called but the timers APIs are not mocked.",
      hint: `call ${owner}.useFakeTimers() first`,
    });
  }

  use(given: TimerOptions = {}): void {
    const { dialect, major, fakeTimers } = this.settings;
    const {
      doNotFake = [],
      toNotFake = [],
      advanceTimers,
      timerLimit,
      legacyFakeTimers,
      ...options
    } = { ...(fakeTimers as TimerOptions), ...given };
    const kept = [...doNotFake, ...toNotFake, ...(dialect === "vitest" ? ["nextTick", "queueMicrotask"] : [])];
    if (legacyFakeTimers) kept.push("Date", "performance", "hrtime", "queueMicrotask");
    if (dialect === "vitest" && major < 3)
      options.toFake ??= [
        "setTimeout",
        "clearTimeout",
        "setImmediate",
        "clearImmediate",
        "setInterval",
        "clearInterval",
        "Date",
      ];
    if (advanceTimers)
      Object.assign(options, {
        shouldAdvanceTime: true,
        advanceTimeDelta: advanceTimers === true ? 20 : advanceTimers,
      });
    const now = options.now ?? this.mockedTime;
    if (now === undefined) seen.volatile = true;
    this.install(
      "timers",
      { loopLimit: timerLimit ?? (dialect === "jest" ? 100_000 : 10_000), ...options, now: now ?? wallNow() },
      kept,
    );
  }

  /** greenroom's `clock`, which starts with its first use. */
  forTest(): Clock {
    if (!this.isFake) this.install("test", { now: this.mockedTime ?? START, loopLimit: 100_000 }, IMMEDIATE);
    return this.running;
  }

  setTime(moment: number | string | Date = wallNow()): void {
    const now = new Date(moment).getTime();
    if (this.clock) this.clock.setSystemTime(now);
    else this.install("date", { now, toFake: ["Date"] }, []);
  }

  endTest(): void {
    if (this.kind === "test") this.useReal();
  }

  useReal(): void {
    this.clock?.uninstall();
    this.clock = this.kind = undefined;
  }

  private install(kind: FakeTimers["kind"], options: TimerOptions, kept: string[]): void {
    this.useReal();
    const fakes = library("fake-timers").withGlobal(globalThis as never);
    const toFake = options.toFake ?? Object.keys(fakes.timers).filter((name) => !kept.includes(name));
    // React's `act` takes its timer from `node:timers` to get a real one, and under Vitest and Jest it does.
    const modules = [timers, timerPromises].map((module) => [module, Object.entries(module)] as const);
    this.clock = fakes.install({
      shouldClearNativeTimers: true,
      ...options,
      toFake,
      ignoreMissingTimers: true,
    } as Config);
    for (const [module, real] of modules) for (const [name, value] of real) Reflect.set(module, name, value);
    if (this.sparesDrivers) spareDrivers(this.clock);
    this.kind = kind;
  }
}

/** The methods that `vi` and `jest` share. `clock` gives the clock, or nothing if the call is to be ignored. */
export function timerControls<Self>(clock: () => Clock | undefined, self: () => Self) {
  const later = async (work: Promise<unknown> | undefined): Promise<Self> => (await work, self());
  return {
    runAllTimers: () => (clock()?.runAll(), self()),
    runAllTimersAsync: async () => later(clock()?.runAllAsync()),
    runOnlyPendingTimers: () => (clock()?.runToLast(), self()),
    runOnlyPendingTimersAsync: async () => later(clock()?.runToLastAsync()),
    runAllTicks: () => (clock()?.runMicrotasks(), self()),
    advanceTimersByTime: (ms: number) => (clock()?.tick(ms), self()),
    advanceTimersByTimeAsync: async (ms: number) => later(clock()?.tickAsync(ms)),
    advanceTimersToNextFrame: () => (clock()?.runToFrame(), self()),
    // The tick runs the other timers that are due at the same moment.
    advanceTimersToNextTimer(steps = 1) {
      for (let left = steps; left > 0 && clock()?.countTimers(); left--) {
        clock()?.next();
        clock()?.tick(0);
      }
      return self();
    },
    async advanceTimersToNextTimerAsync(steps = 1) {
      for (let left = steps; left > 0 && clock(); left--)
        await clock()
          ?.nextAsync()
          .then(() => clock()?.tick(0));
      return self();
    },
    getTimerCount: () => clock()?.countTimers() ?? 0,
    getRealSystemTime: () => ((seen.volatile = true), wallNow()),
  };
}
