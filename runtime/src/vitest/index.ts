// The module `vitest`.
import { chai } from "@vitest/expect";
import * as runner from "@vitest/runner";
import { createChainable, matchesTags } from "@vitest/runner/utils";
import { expectTypeOf } from "expect-type";
import { NAMESPACE } from "../loader/instance";
import { unit } from "../worker/unit";
import { createExpect, expect } from "./expect";
import { Snapshots } from "./snapshot-matchers";
import { EARLIER, FOURTH, LATER, type Version } from "./versions";
import { vi } from "./vi";

const { afterEach, aroundAll, aroundEach, beforeEach, onTestFailed, onTestFinished, recordArtifact } = runner;

/** The part of Vitest's class that libraries use to declare tasks of their own. */
const TestRunner = {
  createChainable,
  matchesTags,
  createTaskCollector: runner.createTaskCollector,
  getCurrentSuite: runner.getCurrentSuite,
  getCurrentTest: runner.getCurrentTest,
  getSuiteHooks: runner.getHooks,
  setSuiteHooks: runner.setHooks,
  getTestFn: runner.getFn,
  setTestFn: runner.setFn,
};

function bench(): never {
  throw new Error("bench() is only available in Vitest's benchmark mode");
}

function create({ declare, suiteHook }: Version) {
  const [test, describe] = [declare(runner.test), declare(runner.describe)];
  const globals = {
    test,
    it: test,
    describe,
    suite: describe,
    afterAll: suiteHook(runner.afterAll),
    afterEach,
    aroundAll,
    aroundEach,
    beforeAll: suiteHook(runner.beforeAll),
    beforeEach,
    onTestFailed,
    onTestFinished,
    expect,
    chai,
    assert: chai.assert,
    expectTypeOf,
    assertType: () => {},
    vi,
    vitest: vi,
  };
  const inject = (key: string): unknown => unit.settings.provided[key];
  const module: object = Object.setPrototypeOf(
    { ...globals, inject, should: chai.should, createExpect, recordArtifact, bench, Snapshots, TestRunner },
    NAMESPACE,
  );
  return { globals, module };
}

export const VITEST = [EARLIER, FOURTH, LATER].map(create);

export function vitest(): (typeof VITEST)[number] {
  const { dialect, major } = unit.settings;
  return VITEST[dialect === "vitest" ? 1 + Math.sign(major - 4) : 1];
}
