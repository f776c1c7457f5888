import type { ExpectStatic } from "@vitest/expect";
import type * as spy from "@vitest/spy";
import type * as fastCheck from "fast-check";
import type { AppOptions, Session } from "./sessions.js";

export { session } from "../server/index.js";
export { type Answer, type Mock, mock, type MockOptions, type Refusal, type Returns } from "./mocks.js";
export type { Config } from "./config.js";
export * from "./database.js";
export type * from "./sessions.js";

export interface TestOptions {
  /** In milliseconds. The default is the configuration's `testTimeout`. */
  timeout?: number;
  /** Gives the test real, concurrent transactions in a database of its own, which is dropped afterwards. */
  commits?: boolean;
}

export interface Declare {
  (name: string, fn: () => unknown): Promise<void>;
  (name: string, options: TestOptions, fn: () => unknown): Promise<void>;
}

/** One test for each row. A name may hold `%v` for each value, `%#` for the index, and `$key` for a property. */
export interface Each {
  <Row extends readonly unknown[] | [unknown]>(
    rows: readonly Row[],
  ): (name: string, fn: (...row: Row) => unknown) => Promise<void>;
  <Row>(rows: readonly Row[]): (name: string, fn: (row: Row) => unknown) => Promise<void>;
}

/**
 * Declares a test or, inside another, a child. Each top-level test starts with the project's modules freshly
 * evaluated. Children run one after another, and a parent ends after its children and fails with them.
 */
export const test: Declare & {
  each: Each;
  skip: Declare & { each: Each };
  only: Declare & { each: Each };
  todo(name: string): Promise<void>;
};

/** Checks deep equality. A failure is recorded with both sides, and the test goes on. */
export function equal<T>(actual: T, expected: T, message?: string): void;

/** Checks a condition. A failure is recorded with the values of the condition's operands, and the test goes on. */
export function assert(condition: unknown, message?: string): void;

/** Records a failure, with each `%v` replaced by a value, and goes on. */
export function errorf(format: string, ...values: unknown[]): void;

/** Records a failure, with each `%v` replaced by a value, and stops the test. */
export function fatalf(format: string, ...values: unknown[]): never;

/** A test over generated inputs. One that breaks it is shrunk to the smallest that still does. */
export function law<Inputs extends [unknown, ...unknown[]]>(
  name: string,
  arbitraries: { [Index in keyof Inputs]: fastCheck.Arbitrary<Inputs[Index]> },
  fn: (...inputs: Inputs) => unknown,
): Promise<void>;

/** fast-check, whose functions make the inputs of a law. */
export const gen: typeof fastCheck;

/** The test's clock. From its first use `Date` and timers stand still, at 2025-01-01T00:00:00Z unless it is set. */
export const clock: {
  set(date: Date | string | number): void;
  /** Runs the timers that fall due, in order, and lets promises and sessions settle after each. */
  advance(ms: number): Promise<void>;
  now(): Date;
};

/**
 * Opens a UI session: one person's browser tab, with a window and client modules of its own. `view` is a component
 * that is declared at the top level of a module, or a path at which to start the app from its `index.html`.
 */
export function app(view: object | string, options?: AppOptions): Promise<Session>;

/** As in Vitest. */
export const expect: ExpectStatic;

/** As in Vitest, whose own types describe the rest of it. */
export const vi: Pick<typeof spy, "fn" | "spyOn" | "isMockFunction"> & {
  mock(path: string, factory?: (importOriginal: <T>() => Promise<T>) => unknown): void;
  unmock(path: string): void;
  doMock(path: string, factory?: (importOriginal: <T>() => Promise<T>) => unknown): void;
  doUnmock(path: string): void;
  hoisted<T>(factory: () => T): T;
  mocked<T>(value: T): spy.MaybeMocked<T>;
  importActual<T>(path: string): Promise<T>;
  resetModules(): void;
  clearAllMocks(): void;
  resetAllMocks(): void;
  restoreAllMocks(): void;
  useFakeTimers(options?: { now?: Date | number; toFake?: string[]; shouldAdvanceTime?: boolean }): void;
  useRealTimers(): void;
  setSystemTime(time: Date | string | number): void;
  advanceTimersByTime(ms: number): void;
  advanceTimersByTimeAsync(ms: number): Promise<void>;
  runAllTimers(): void;
  runAllTimersAsync(): Promise<void>;
  stubEnv(name: string, value: string | boolean | undefined): void;
  stubGlobal(name: PropertyKey, value: unknown): void;
  waitFor<T>(check: () => T | Promise<T>, options?: number | { timeout?: number; interval?: number }): Promise<T>;
};
