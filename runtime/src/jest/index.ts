// `jest`, and the module `@jest/globals`.
import type { Clock } from "@sinonjs/fake-timers";
import { type Instance, NAMESPACE } from "../loader/instance";
import type { Mock } from "../loader/mocks";
import { expect } from "../vitest/expect";
import { timerControls, type TimerOptions } from "../vitest/fake-timers";
import { vi } from "../vitest/vi";
import { unit } from "../worker/unit";
import { declarations } from "./declare";
import { state } from "./state";

/** A module with each function replaced by a mock. */
export function generate(exports: unknown): unknown {
  const { mocker } = state();
  const isNamespace = Object(exports) === exports && Object.getPrototypeOf(exports) === NAMESPACE;
  const metadata = mocker.getMetadata(isNamespace ? { __esModule: true, ...(exports as object) } : exports);
  return metadata && mocker.generateFromMetadata(metadata);
}

function describeMock(callee: Function, specifier: string, factory?: () => unknown): Mock {
  return { from: unit.mocks.caller(callee), specifier, factory, derive: generate };
}

function declare(mock: Mock, isMocked = true, isVirtual = false): unknown {
  const { mocks, registry } = unit;
  const target = mocks.target(mock);
  const isKnown = typeof target === "number" || isVirtual || !isMocked || mocks.packageMocks.has(mock.specifier);
  mocks.declared.set(
    isKnown ? target : registry.resolve(mock.from.code as never, mock.specifier, "import"),
    isMocked ? mock : null,
  );
  return jest;
}

function actual(from: Instance, specifier: string): unknown {
  return unit.registry.require(...unit.mocks.actual(from, specifier));
}

/** Starts an empty registry of modules, and returns the way back. */
function isolate(): () => void {
  const { registry, mocks } = unit;
  const [instances, made] = [
    registry.instances,
    [...mocks.declared.values()].map((mock) => [mock, mock?.instance] as const),
  ];
  registry.instances = new Map();
  return () => {
    registry.instances = instances;
    for (const [mock, instance] of made) if (mock) mock.instance = instance;
  };
}

function clock(): Clock | undefined {
  if (unit.timers.isFake) return unit.timers.running;
  console.warn("A function to advance timers was called but the timers APIs are not replaced with fake timers.");
  return undefined;
}

const methods = {
  mock: (path: string, factory?: () => unknown, options?: { virtual?: boolean }): unknown =>
    declare(describeMock(methods.mock, path, factory), true, options?.virtual),
  unmock: (path: string): unknown => declare(describeMock(methods.unmock, path), false),
  setMock: (path: string, exports: unknown): unknown => declare(describeMock(methods.setMock, path, () => exports)),
  requireActual: (path: string): unknown => actual(unit.mocks.caller(methods.requireActual), path),
  createMockFromModule: (path: string): unknown =>
    generate(actual(unit.mocks.caller(methods.createMockFromModule), path)),
  requireMock(path: string): unknown {
    const fallback = describeMock(methods.requireMock, path);
    const mock = unit.mocks.declared.get(unit.mocks.target(fallback)) ?? fallback;
    return unit.registry.require(mock.instance ?? unit.mocks.make(mock, fallback.from));
  },
  unstable_mockModule(path: string, factory: () => unknown, options?: { virtual?: boolean }): unknown {
    const asModule = (exports: unknown): object => ({ __esModule: true, ...(exports as object) });
    const make = (): unknown => ((made) => (made instanceof Promise ? made.then(asModule) : asModule(made)))(factory());
    return declare(describeMock(methods.unstable_mockModule, path, make), true, options?.virtual);
  },
};

export const jest = {
  ...methods,
  doMock: methods.mock,
  dontMock: methods.unmock,
  deepUnmock: methods.unmock,
  unstable_unmockModule: methods.unmock,
  genMockFromModule: methods.createMockFromModule,
  enableAutomock: (): unknown => ((unit.mocks.automock = generate), jest),
  disableAutomock: (): unknown => ((unit.mocks.automock = undefined), jest),
  resetModules: (): unknown => (unit.registry.instances.clear(), unit.mocks.reset(), jest),
  isolateModules(work: () => void): unknown {
    const leave = isolate();
    try {
      work();
    } finally {
      leave();
    }
    return jest;
  },
  async isolateModulesAsync(work: () => Promise<void>): Promise<void> {
    const leave = isolate();
    await (async () => work())().finally(leave);
  },

  fn: (implementation?: never) => state().mocker.fn(implementation),
  spyOn: (...values: [never, never]) => state().mocker.spyOn(...values),
  replaceProperty: (...values: [never, never, never]) => state().mocker.replaceProperty(...values),
  isMockFunction: (value: unknown) => (value as { _isMockFunction?: boolean } | undefined)?._isMockFunction === true,
  mocked: vi.mocked,
  clearAllMocks: (): unknown => (unit.jest?.usedMocker?.clearAllMocks(), jest),
  resetAllMocks: (): unknown => (unit.jest?.usedMocker?.resetAllMocks(), jest),
  restoreAllMocks: (): unknown => (unit.jest?.usedMocker?.restoreAllMocks(), jest),

  ...timerControls(clock, () => undefined),
  useFakeTimers: (options?: TimerOptions | string): unknown => (
    unit.timers.use(typeof options === "string" ? { legacyFakeTimers: options === "legacy" } : options),
    jest
  ),
  useRealTimers: (): unknown => (unit.timers.useReal(), jest),
  setSystemTime: (moment?: number | Date): void => void (clock() && unit.timers.setTime(moment)),
  now: (): number => unit.timers.mockedTime ?? Date.now(),
  clearAllTimers: (): void => void vi.clearAllTimers(),

  setTimeout: (ms: number): unknown => (Object.assign(unit.settings, { testTimeout: ms, hookTimeout: ms }), jest),
  retryTimes: (count: number, options?: { waitBeforeRetry?: number }): unknown => (
    (unit.settings.retry = { count, delay: options?.waitBeforeRetry ?? 0 }),
    jest
  ),
  getSeed: (): number => 0,
  isEnvironmentTornDown: (): boolean => false,
};

export const jestGlobals = { ...declarations, expect, jest };
export const jestModule: object = Object.setPrototypeOf({ ...jestGlobals }, NAMESPACE);
