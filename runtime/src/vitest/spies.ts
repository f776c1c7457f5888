// Mock functions. Each unit gets its own copy of the library, which remembers every mock that it has made.
import { mockObject } from "@vitest/mocker";
import type * as Spy from "@vitest/spy";
import { freshLibrary } from "../loader/library";
import { unit } from "../worker/unit";

export type Spies = Pick<
  typeof Spy,
  "fn" | "spyOn" | "createMockInstance" | "clearAllMocks" | "resetAllMocks" | "restoreAllMocks"
>;

/** What the library was before Vitest 4. */
type OlderSpies = Pick<typeof Spy, "fn" | "spyOn"> & { mocks: Set<Spy.Mock> };

export function spies(): Spies {
  const { context, registry } = unit;
  return (unit.spies ??=
    context.spy === null ? freshLibrary("spy") : adapt(registry.require(registry.instance(context.spy)) as OlderSpies));
}

function adapt({ fn, spyOn, mocks }: OlderSpies): Spies {
  return {
    fn,
    spyOn,
    clearAllMocks: () => mocks.forEach((mock) => mock.mockClear()),
    resetAllMocks: () => mocks.forEach((mock) => mock.mockReset()),
    restoreAllMocks: () => [...mocks].reverse().forEach((mock) => mock.mockRestore()),
    createMockInstance({ originalImplementation, prototypeMembers = [] } = {}) {
      const mock = fn(originalImplementation as Spy.Procedure);
      return prototypeMembers.length > 0 ? Object.assign(mock, { prototype: mock.prototype ?? {} }) : mock;
    },
  };
}

/** A copy in which each function is a mock. Spies go on calling the original. */
export function automock(value: unknown, asSpies: boolean): Record<string, unknown> {
  const options = {
    createMockInstance: spies().createMockInstance,
    globalConstructors: { Object, Function, RegExp, Array, Map },
  };
  return mockObject({ ...options, type: asSpies ? "autospy" : "automock" }, value as Record<string, unknown>, {});
}
