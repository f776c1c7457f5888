// The part of `jest` that fakes timers.
import type { Clock } from "@sinonjs/fake-timers";
import { timerControls, type TimerOptions } from "../vitest/fake-timers";
import { unit } from "../worker/unit";
import { jest } from ".";
import { state } from "./state";

/** Legacy fake timers are mock functions too, and tests ask how they were called. */
const LEGACY_MOCKS =
  "setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate requestAnimationFrame cancelAnimationFrame";

function clock(): Clock | undefined {
  if (unit.timers.isFake) return unit.timers.running;
  console.warn("Timers cannot be advanced while they are real. Call jest.useFakeTimers() first.");
  return undefined;
}

function useFakeTimers(given: TimerOptions | string = {}): unknown {
  const options = typeof given === "string" ? { legacyFakeTimers: given === "legacy" } : given;
  const isLegacy = { ...(unit.settings.fakeTimers as TimerOptions), ...options }.legacyFakeTimers;
  const own = state();
  // Modern timers start afresh with each call, and legacy ones keep what is pending.
  if (!(isLegacy && own.legacyTimers && unit.timers.isFake)) {
    unit.timers.useReal();
    unit.timers.use(options);
    const names = LEGACY_MOCKS.split(" ").filter((name) => Reflect.get(globalThis, name));
    own.legacyTimers = isLegacy ? names.map((name) => [name, Reflect.get(globalThis, name)]) : undefined;
  }
  for (const [name, fake] of own.legacyTimers ?? []) {
    // The clock puts back only a function that carries its mark.
    const mock = Object.assign(own.mocker.fn(fake), { hadOwnProperty: Reflect.get(fake, "hadOwnProperty") });
    Reflect.set(globalThis, name, mock);
  }
  return jest;
}

export const timers = {
  ...timerControls(clock, () => undefined),
  useFakeTimers,
  useRealTimers: (): unknown => (unit.timers.useReal(), jest),
  runAllImmediates: (): void => void clock()?.tick(0),
  setSystemTime: (moment?: number | Date): void => void (clock() && unit.timers.setTime(moment)),
  setTimerTickMode: (mode: Parameters<Clock["setTickMode"]>[0]): unknown => (clock()?.setTickMode(mode), jest),
  now: (): number => unit.timers.mockedTime ?? Date.now(),
  clearAllTimers: (): void => void (unit.timers.isFake && unit.timers.running.reset()),
};
