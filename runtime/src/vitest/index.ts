// The module `vitest`.
import { chai } from "@vitest/expect";
import * as runner from "@vitest/runner";
import { expectTypeOf } from "expect-type";
import { NAMESPACE } from "../loader/instance";
import { unit } from "../worker/unit";
import { createExpect, expect } from "./expect";
import { vi } from "./vi";

const {
  afterAll,
  afterEach,
  aroundAll,
  aroundEach,
  beforeAll,
  beforeEach,
  onTestFailed,
  onTestFinished,
  recordArtifact,
} = runner;

/** Until Vitest 4, options could also come after a test's function. */
function withOptionsLast<T extends Function>(declare: T): T {
  const wrap = <Value>(value: Value): Value => (typeof value === "function" ? withOptionsLast(value) : value);
  return new Proxy(declare, {
    get: (target, name) => (name in Function.prototype ? Reflect.get(target, name) : wrap(Reflect.get(target, name))),
    apply(target, self, values) {
      const isLast = typeof values[1] === "function" && typeof values[2] === "object";
      return wrap(Reflect.apply(target, self, isLast ? [values[0], values[2], values[1]] : values));
    },
  });
}

function create(adapt: <T extends Function>(declare: T) => T) {
  const [test, describe] = [adapt(runner.test), adapt(runner.describe)];
  const globals = {
    test,
    it: test,
    describe,
    suite: describe,
    afterAll,
    afterEach,
    aroundAll,
    aroundEach,
    beforeAll,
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
    { ...globals, inject, should: chai.should, createExpect, recordArtifact },
    NAMESPACE,
  );
  return { globals, module };
}

export const VITEST = { current: create((declare) => declare), older: create(withOptionsLast) };

export const vitest = (): (typeof VITEST)["current"] => (unit.settings.major < 4 ? VITEST.older : VITEST.current);
