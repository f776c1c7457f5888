// `vi`. It is one object for the worker's life, and acts on whichever unit is running.
import type { Mock } from "../loader/mocks";
import { errorOf } from "../failure";
import { View } from "../loader/instance";
import { isLeftToNode } from "../loader/vitest-semantics";
import type { Settings } from "../protocol";
import { unit } from "../worker/unit";
import { nextTask } from "../world";
import { timerControls, type TimerOptions } from "./fake-timers";
import { automock, spies, spyOn } from "./spies";
import { waitFor, waitUntil } from "./wait";
import { isWhenChain, when } from "./when";

type Factory = ((importOriginal: () => Promise<unknown>) => unknown) | { spy?: boolean };
type Source = Pick<Mock, "from" | "specifier">;

function source(specifier: unknown, callee: Function): Source {
  if (typeof specifier !== "string")
    throw new TypeError(`vi.${callee.name}() expects a string path, but received a ${typeof specifier}`);
  return { from: unit.mocks.caller(callee), specifier };
}

async function actual({ from, specifier }: Source): Promise<Record<string, unknown>> {
  const { mocks, registry } = unit;
  const [instance, parent] = mocks.actual(from, specifier);
  // The real module may be what is waiting for this mock, if it imports itself by way of others.
  return parent.descendsFrom(instance) ? instance.view(View.Namespace, false) : registry.import(instance, parent);
}

function blamingFactory({ specifier }: Source, factory: () => unknown): unknown {
  function blame(cause: unknown): never {
    const message = `There was an error when mocking a module, in the factory for "${specifier}"`;
    const hint = "vi.mock runs before the rest of its file, so make the variables that it needs with vi.hoisted";
    const error = errorOf({ message, ...(cause instanceof ReferenceError && { hint }) });
    throw Object.assign(error, { cause, stack: (cause as Error | undefined)?.stack ?? error.stack });
  }
  try {
    const exports = factory();
    return exports instanceof Promise ? exports.catch(blame) : exports;
  } catch (error) {
    return blame(error);
  }
}

function describeMock(where: Source, how?: Factory): Mock {
  if (typeof how === "function")
    return { ...where, factory: () => blamingFactory(where, () => how(() => actual(where))) };
  return { ...where, derive: (exports) => automock(exports, Boolean(how?.spy)), ignoresMockFiles: how?.spy };
}

function declare(where: Source, mock: Mock | null): Disposable {
  const [{ mocks }, target] = [unit, unit.mocks.target(where)];
  mocks.declared.set(target, mock);
  return { [Symbol.dispose]: () => void mocks.declared.delete(target) };
}

const RENAMED: Record<string, keyof Settings> = { mockReset: "resetMocks" };

export const vi = {
  ...timerControls(
    () => unit.timers.running,
    (): unknown => vi,
  ),
  useFakeTimers: (options?: TimerOptions): unknown => (unit.timers.use(options), vi),
  useRealTimers: (): unknown => (unit.timers.useReal(), vi),
  isFakeTimers: () => unit.timers.isFake,
  setSystemTime: (moment?: number | string | Date): unknown => (unit.timers.setTime(moment), vi),
  getMockedSystemTime: () => (unit.timers.mockedTime === undefined ? null : new Date(unit.timers.mockedTime)),
  clearAllTimers: (): unknown => (unit.timers.isFake && unit.timers.running.reset(), vi),
  setTimerTickMode(mode: string, delta?: number): unknown {
    unit.timers.running.setTickMode({ mode: mode === "nextTimerAsync" ? "nextAsync" : mode, delta } as never);
    return vi;
  },
  waitFor,
  waitUntil,

  fn: (...values: []) => spies().fn(...values),
  spyOn,
  when,
  isWhenChain,
  isMockFunction: (value: unknown) => typeof value === "function" && Reflect.get(value, "_isMockFunction") === true,
  mocked: <T>(value: T) => value,
  mockObject: (value: unknown, options?: { spy?: boolean }) => automock({ value }, Boolean(options?.spy)).value,
  clearAllMocks: (): unknown => (unit.spies?.clearAllMocks(), vi),
  resetAllMocks: (): unknown => (unit.spies?.resetAllMocks(), vi),
  restoreAllMocks: (): unknown => (unit.spies?.restoreAllMocks(), vi),

  hoisted: <T>(factory: () => T) => factory(),
  mock(path: string, how?: Factory): void {
    const where = source(path, vi.mock);
    declare(where, describeMock(where, how));
  },
  doMock(path: string, how?: Factory): Disposable {
    const where = source(path, vi.doMock);
    return declare(where, describeMock(where, how));
  },
  unmock: (path: string): void => void declare(source(path, vi.unmock), null),
  doUnmock: (path: string): void => void declare(source(path, vi.doUnmock), null),
  importActual: (path: string): Promise<unknown> => actual(source(path, vi.importActual)),
  importMock(path: string): Promise<unknown> {
    const [{ mocks, registry }, where] = [unit, source(path, vi.importMock)];
    const mock = mocks.declared.get(mocks.target(where)) ?? describeMock(where);
    return registry.import(mock.instance ?? mocks.make(mock, where.from), where.from);
  },
  resetModules(): unknown {
    // Vitest leaves dependencies to Node, which has no way to forget them.
    for (const [handle, { code }] of unit.registry.instances)
      if (!code || !isLeftToNode(code)) unit.registry.instances.delete(handle);
    for (const mock of unit.mocks.declared.values()) if (mock?.isFile) mock.instance = undefined;
    return vi;
  },
  async dynamicImportSettled(): Promise<void> {
    const { dynamicImports } = unit.registry;
    do {
      await Promise.allSettled(dynamicImports);
      await nextTask();
    } while (dynamicImports.size > 0);
  },

  stubGlobal: (name: PropertyKey, value: unknown): unknown => (unit.stubs.global(name, value), vi),
  stubEnv: (name: string, value: unknown): unknown => (unit.stubs.variable(name, value), vi),
  unstubAllGlobals: (): unknown => (unit.stubs.restoreGlobals(), vi),
  unstubAllEnvs: (): unknown => (unit.stubs.restoreVariables(), vi),

  defineHelper: <T>(helper: T) => helper,
  setConfig({ sequence, ...changes }: Record<string, unknown>): void {
    unit.settings.sequence = { ...(unit.settings.sequence as object), ...(sequence as object) };
    for (const [name, value] of Object.entries(changes)) Reflect.set(unit.settings, RENAMED[name] ?? name, value);
  },
  resetConfig: (): void => void Object.assign(unit.settings, unit.context.settings),
};
