// Mock functions. Each unit gets its own copy of the library, which remembers every mock that it has made.
import { mockObject } from "@vitest/mocker";
import type * as Spy from "@vitest/spy";
import { errorOf } from "../failure";
import { freshLibrary } from "../loader/library";
import { isSealedNamespace } from "../loader/vitest-semantics";
import { unit } from "../worker/unit";
import { fromVitest } from "./installed";

export type Spies = Pick<typeof Spy, "fn" | "spyOn" | "clearAllMocks" | "resetAllMocks" | "restoreAllMocks"> &
  Partial<Pick<typeof Spy, "createMockInstance">>;

/** What the library was before Vitest 4. */
type OlderSpies = Pick<typeof Spy, "fn" | "spyOn"> & { mocks: Set<Spy.Mock> };

const isOtherVersion = (): boolean => unit.settings.dialect === "vitest" && unit.settings.major !== 4;

/** Each major version has changed how mocks are constructed or reset, so a suite gets those of its own Vitest. */
export function spies(): Spies {
  if (unit.spies) return unit.spies;
  const specifier = unit.settings.major < 4 ? "@vitest/spy" : "./dist/spy.js";
  const own = isOtherVersion() ? fromVitest<Spies | OlderSpies>(specifier) : undefined;
  return (unit.spies = own && "mocks" in own ? adapt(own) : (own ?? freshLibrary("spy")));
}

function adapt({ fn, spyOn, mocks }: OlderSpies): Spies {
  return {
    fn,
    spyOn,
    clearAllMocks: () => mocks.forEach((mock) => mock.mockClear()),
    resetAllMocks: () => mocks.forEach((mock) => mock.mockReset()),
    restoreAllMocks: () => [...mocks].reverse().forEach((mock) => mock.mockRestore()),
  };
}

export function spyOn(holder: object, name: PropertyKey, ...rest: []): unknown {
  if (unit.settings.dialect === "vitest" && isSealedNamespace(unit.registry, holder)) {
    const message = `Cannot spy on export "${String(name)}": the namespace of a package or a built-in module cannot be changed`;
    throw Object.setPrototypeOf(
      errorOf({ message, hint: "spy on its default export, or use vi.mock(path, { spy: true })" }),
      TypeError.prototype,
    );
  }
  return spies().spyOn(holder as never, name as never, ...rest);
}

/** A copy in which each function is a mock. Spies go on calling the original. */
export function automock(value: unknown, asSpies: boolean): Record<string, unknown> {
  const own = isOtherVersion() ? fromVitest<{ mockObject: typeof mockObject }>("@vitest/mocker") : undefined;
  // Versions before 4 build on `spyOn`, and later ones on `createMockInstance`.
  const { spyOn, createMockInstance = own ? undefined : freshLibrary("spy").createMockInstance } = spies();
  const globalConstructors = { Object, Function, RegExp, Array, Map };
  const options = { spyOn, createMockInstance, globalConstructors, type: asSpies ? "autospy" : "automock" };
  return (own?.mockObject ?? mockObject)(options as never, value as Record<string, unknown>, {});
}
