// The part of `jest` that mocks, resets and isolates modules.
import type { Code } from "../engine";
import { errorOf } from "../failure";
import { type Instance, NAMESPACE } from "../loader/instance";
import type { Mock } from "../loader/mocks";
import { unit } from "../worker/unit";
import { jest } from ".";
import { state } from "./state";

interface Options {
  virtual?: boolean;
}

export const isNamespace = (value: unknown): value is object =>
  Object(value) === value && Object.getPrototypeOf(value) === NAMESPACE;

/** A module with each function replaced by a mock. */
export function generate(exports: unknown, id = ""): unknown {
  const { mocker, mockListeners } = state();
  const plain = isNamespace(exports) ? Object.defineProperty({ ...exports }, "__esModule", { value: true }) : exports;
  const metadata = mocker.getMetadata(plain);
  const mock = metadata && mocker.generateFromMetadata(metadata);
  return mockListeners.reduce((made: unknown, listener) => listener(id, made), mock);
}

function describeMock(callee: Function, specifier: string, factory?: () => unknown): Mock {
  return { from: unit.mocks.caller(callee), specifier, factory, derive: generate };
}

/** Throws for a module that does not exist, unless something else stands for it. */
function targetOf(mock: Mock, isVirtual = false): number | string {
  const { mocks, registry } = unit;
  const target = mocks.target(mock);
  const isKnown = isVirtual || mocks.packageMocks.has(mock.specifier) || state().mocks.has(target);
  return typeof target === "number" || isKnown
    ? target
    : registry.resolve(mock.from.code as Code, mock.specifier, "import");
}

/** Jest remembers a factory, and what it made, however often the module is mocked and unmocked. */
function remember(mock: Mock, target: number | string): Mock {
  const earlier = state().mocks.get(target) ?? unit.mocks.declared.get(target);
  if (earlier) Object.assign(earlier, mock.factory && mock);
  state().mocks.set(target, earlier ?? mock);
  return earlier ?? mock;
}

function declare(mock: Mock, options?: Options): unknown {
  const target = targetOf(mock, options?.virtual);
  unit.mocks.declared.set(target, remember(mock, target));
  return jest;
}

function actual(from: Instance, specifier: string): unknown {
  return unit.registry.require(...unit.mocks.actual(from, specifier));
}

const allMocks = (): Mock[] =>
  [...state().mocks.values(), ...unit.mocks.declared.values()].filter((mock) => mock !== null);

/** Starts an empty registry of modules, and returns the way back. Mocks that exist already are shared with it. */
function isolate(): () => void {
  const [{ registry }, own] = [unit, state()];
  if (own.isIsolating) throw errorOf({ message: "modules are being isolated already, and that cannot be nested" });
  const [instances, made] = [registry.instances, new Map(allMocks().map((mock) => [mock, mock.instance]))];
  [registry.instances, own.isIsolating] = [new Map(), true];
  return () => {
    [registry.instances, own.isIsolating] = [instances, false];
    for (const mock of allMocks()) mock.instance = made.get(mock);
  };
}

export const modules = {
  mock: (path: string, factory?: () => unknown, options?: Options): unknown =>
    declare(describeMock(modules.mock, path, factory), options),
  setMock: (path: string, exports: unknown): unknown => declare(describeMock(modules.setMock, path, () => exports)),
  unmock(path: string): unknown {
    unit.mocks.declared.set(targetOf(describeMock(modules.unmock, path)), null);
    return jest;
  },
  deepUnmock(path: string): unknown {
    const target = targetOf(describeMock(modules.deepUnmock, path));
    unit.mocks.declared.set(target, null);
    unit.mocks.deeplyReal.add(target);
    return jest;
  },
  unstable_mockModule(path: string, factory: () => unknown, options?: Options): unknown {
    const asModule = (exports: unknown): object => ({ __esModule: true, ...(exports as object) });
    function make(): unknown {
      const made = factory();
      return made instanceof Promise ? made.then(asModule) : asModule(made);
    }
    return declare({ ...describeMock(modules.unstable_mockModule, path, make), isAsync: true }, options);
  },
  requireActual: (path: string): unknown => actual(unit.mocks.caller(modules.requireActual), path),
  requireMock(path: string): unknown {
    const asked = describeMock(modules.requireMock, path);
    const mock = remember(asked, targetOf(asked));
    return unit.registry.require(mock.instance ?? unit.mocks.make(mock, asked.from));
  },
  createMockFromModule(path: string): unknown {
    const [module, parent] = unit.mocks.actual(unit.mocks.caller(modules.createMockFromModule), path);
    return generate(unit.registry.require(module, parent), module.code?.id);
  },
  onGenerateMock: (listener: (path: string, mock: unknown) => unknown): unknown => (
    state().mockListeners.push(listener),
    jest
  ),
  enableAutomock: (): unknown => ((unit.mocks.automock = generate), jest),
  disableAutomock: (): unknown => ((unit.mocks.automock = undefined), jest),
  resetModules(): unknown {
    unit.registry.instances.clear();
    for (const mock of allMocks()) mock.instance = undefined;
    return jest;
  },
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
    try {
      await work();
    } finally {
      leave();
    }
  },
};
