// Jest's own `expect`, since its matchers and Vitest's disagree on many values.
import type { Expect } from "expect";
import type { Plugin } from "pretty-format";
import type { TestNode } from "../api/node";
import { unit } from "../worker/unit";
import { watchValue } from "../world/guard";
import { snapshotState } from "./snapshot-state";
import { snapshotMatchers } from "./snapshots";
import { state, tools } from "./state";

export type JestExpect = Expect & { addSnapshotSerializer(serializer: Plugin): void };

/** Where every copy of the library keeps its matchers and counts. Vitest's uses the same name. */
const SHARED = Symbol.for("$$jest-matchers-object");
/** The matchers that each version of the library registered as it loaded. */
const builtIn = new WeakMap<object, object>();

function create(): JestExpect {
  const counts = { assertionCalls: 0, expectedAssertionsNumber: null, isExpectingAssertions: false };
  const shared = {
    matchers: {},
    customEqualityTesters: [],
    state: {
      ...counts,
      numPassingAsserts: 0,
      suppressedErrors: [],
      testPath: unit.job.path,
      snapshotState: snapshotState(),
    },
  };
  Object.defineProperty(globalThis, SHARED, { value: shared, configurable: true });
  const expect = tools().expect as JestExpect;
  if (!builtIn.has(expect)) {
    expect.extend(snapshotMatchers);
    expect.addSnapshotSerializer = (serializer) => void state().serializers.unshift(serializer);
    builtIn.set(expect, shared.matchers);
    // `expect.extend` writes to both.
    for (const holder of [expect, expect.not]) watchValue(holder);
  }
  shared.matchers = { ...builtIn.get(expect) };
  return expect;
}

export const jestExpect = (): JestExpect => (state().expect ??= create());

export function beginJestTest(currentTestName: string): void {
  if (!unit.jest) return;
  unit.jest.context = {};
  unit.jest.expect?.setState({ currentTestName });
}

/** Follows the test's `afterEach` hooks, whose assertions count too. */
export function endJestTest(node: TestNode): void {
  const expect = unit.jest?.expect;
  if (!expect) return;
  const { assertionCalls, suppressedErrors } = expect.getState();
  node.assertions += assertionCalls;
  const miscounts = expect.extractExpectedAssertionsErrors().map(({ error }) => error);
  for (const error of [...suppressedErrors.splice(0), ...miscounts]) node.record(error);
}
