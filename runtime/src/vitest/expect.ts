// `expect`, assembled from Vitest's matchers.
import * as core from "@vitest/expect";
import { getCurrentTest, type Test } from "@vitest/runner";
import { currentNode } from "../api/node";
import { unit } from "../worker/unit";
import { watchValue } from "../world/guard";
import { poll, type PollOptions } from "./poll";
import { snapshotMatchers } from "./snapshot-matchers";
import { whenMatchers } from "./when";

const { chai, getState, setState } = core;
for (const plugin of [
  core.JestExtend,
  core.JestChaiExpect,
  core.ChaiStyleAssertions,
  snapshotMatchers,
  core.JestAsymmetricMatchers,
])
  chai.use(plugin);

type Bound = Chai.Assertion & { withTest(test: Test): Bound; withContext(flags: object): Bound };
type Assertions = Pick<core.ExpectStatic, "getState">;

const shared = (key: symbol): Record<string, unknown> => Reflect.get(globalThis, key);
const registry = shared(core.JEST_MATCHERS_OBJECT) as { customEqualityTesters: core.Tester[]; matchers: object };
export const customTesters = registry.customEqualityTesters;

export const FRESH_COUNTS = {
  assertionCalls: 0,
  isExpectingAssertions: false,
  isExpectingAssertionsError: null,
  expectedAssertionsNumber: null,
  expectedAssertionsNumberErrorGen: null,
};

/** With `own`, the `expect` of one test's context, which concurrent tests need. */
export function createExpect(own?: Test): core.ExpectStatic {
  function assertion(value: unknown, message?: string): Bound {
    const [made, test] = [chai.expect(value, message) as Bound, own ?? getCurrentTest()];
    return test ? made.withTest(test) : made;
  }
  function count(): void {
    getState(self).assertionCalls += 1;
    const node = currentNode();
    if (node) node.assertions += 1;
  }
  const call = (value: unknown, message?: string): Bound => (count(), assertion(value, message));
  const self = Object.assign(call, chai.expect, shared(core.ASYMMETRIC_MATCHERS_OBJECT), {
    assert: chai.assert,
    getState: () => getState(self),
    setState: (state: Partial<core.MatcherState>) => setState(state, self),
    extend: (matchers: core.MatchersObject) => (chai.expect as unknown as { extend: Function }).extend(self, matchers),
    addEqualityTesters: core.addCustomEqualityTesters,
    soft: (value: unknown, message?: string) => call(value, message).withContext({ soft: true }),
    unreachable: (message?: string) => chai.assert.fail(`expected${message ? ` "${message}" ` : " "}not to be reached`),
    poll(read: () => unknown, options: PollOptions = {}) {
      const test = own ?? getCurrentTest();
      if (!test) throw new Error("expect.poll() must be called inside a test");
      count();
      const defaults = (unit.settings.expect as { poll?: object } | null)?.poll;
      return poll(
        (value) => assertion(value, options.message).withContext({ poll: true }),
        read,
        { ...defaults, ...options },
        test.context.onTestFinished,
      );
    },
    assertions(wanted: number) {
      const error = new Error();
      const describe = (): Error =>
        Object.assign(error, {
          message: `expected number of assertions to be ${wanted}, but got ${getState(self).assertionCalls}`,
        });
      setState({ expectedAssertionsNumber: wanted, expectedAssertionsNumberErrorGen: describe }, self);
    },
    hasAssertions() {
      setState(
        {
          isExpectingAssertions: true,
          isExpectingAssertionsError: new Error("expected any number of assertion, but got none"),
        },
        self,
      );
    },
  }) as unknown as core.ExpectStatic;
  setState({ ...(own && { ...getState(expect), currentTestName: own.fullTestName }), ...FRESH_COUNTS }, self);
  self.extend(core.customMatchers);
  return self;
}

export const expect = createExpect();
Object.defineProperty(globalThis, core.GLOBAL_EXPECT, { value: expect, writable: true, configurable: true });

/** Throws if a test made fewer assertions than it said it would. */
export function checkCounts(used: Assertions): void {
  const { assertionCalls, expectedAssertionsNumber, expectedAssertionsNumberErrorGen, isExpectingAssertionsError } =
    used.getState();
  if (expectedAssertionsNumber !== null && assertionCalls !== expectedAssertionsNumber)
    throw expectedAssertionsNumberErrorGen?.();
  if (isExpectingAssertionsError && assertionCalls === 0) throw isExpectingAssertionsError;
  const isRequired = (unit.settings.expect as { requireAssertions?: boolean } | null)?.requireAssertions;
  if (isRequired && assertionCalls === 0 && !currentNode()?.assertions)
    throw new Error("expected any number of assertion, but got none");
}

/** Vitest before 3 looks at no more of an error than this. */
const sameMessage: core.Tester = (a, b) =>
  a instanceof Error && b instanceof Error ? a.message === b.message : undefined;

function addLaterMatchers(): void {
  expect.extend(whenMatchers);
  // Since Vitest 5 an empty string is part of every message, where before it stood for an empty one.
  for (const name of ["toThrow", "toThrowError"]) {
    chai.Assertion.overwriteMethod(
      name,
      (toThrow) =>
        function (this: object, expected: unknown) {
          return toThrow.call(this, expected === "" ? /(?:)/ : expected);
        },
    );
  }
}

export function prepareExpect(): void {
  const { dialect, major, chai: config } = unit.settings;
  Object.assign(chai.config, config);
  if (major < 3) customTesters.push(sameMessage);
  if (dialect === "vitest" && major >= 5) addLaterMatchers();
  const environment = { environment: unit.job.environment?.kind ?? "node" };
  setState({ ...FRESH_COUNTS, testPath: unit.job.path, currentTestName: undefined, ...environment }, expect);
}

/** `expect.extend` and chai's plugins write to all of these. */
export function watchExpect(): void {
  const holders = [
    chai.Assertion,
    chai.assert,
    chai.expect,
    chai.config,
    chai.util,
    expect,
    expect.not,
    registry,
    registry.matchers,
  ];
  for (const holder of [...holders, customTesters, shared(core.ASYMMETRIC_MATCHERS_OBJECT)]) watchValue(holder);
}
