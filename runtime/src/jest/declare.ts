// Jest's `describe`, `test` and hooks, on Vitest's runner.
//
// Jest calls a `describe`'s function at once, where Vitest calls it later, and it reads time-outs only when the
// tests run. So declarations are gathered Jest's way, and replayed to the runner after the file has been read.
import * as runner from "@vitest/runner";
import { currentNode } from "../api/node";
import { errorOf, failureOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { adapt, type Callback, inverted, recording } from "./callbacks";
import { type Block, state } from "./state";
import { convertDescriptorToString as titleOf, isPromise } from "./utilities";

type Flag = "only" | "skip" | "todo" | "concurrent" | "failing";
type Declare = (title: unknown, body?: Callback, timeout?: number) => void;

function add(entry: () => void): void {
  if (!unit.isCollecting)
    throw errorOf({ message: "tests and hooks cannot be declared inside a test, or after the file has been read" });
  state().open.entries.push(entry);
}

function mustBeFunction(body: unknown, what: string, hint?: string): asserts body is Callback {
  if (typeof body !== "function") throw errorOf({ name: "TypeError", message: `${what} has no function`, hint });
}

function withEach(declare: Declare, supportsDone: boolean): Declare & { each: Function } {
  const each = (table: never, ...values: never[]) =>
    library("jest-each").bind(declare as never, supportsDone)(table, ...values);
  return Object.assign(declare, { each });
}

function tests(...flags: Flag[]) {
  const options = Object.fromEntries(flags.map((flag) => [flag, true]));
  return withEach((title, body, timeout) => {
    const name = titleOf(title);
    mustBeFunction(body, `the test "${name}"`, "use test.todo for a placeholder");
    const origin = new Error();
    const run = options.failing ? inverted(adapt(body, false), origin) : adapt(body, false);
    add(() => {
      runner.test(name, { ...options, timeout: timeout || unit.settings.testTimeout }, run);
      state().origins.set(runner.getCurrentSuite().tasks.at(-1) as object, origin);
    });
    state().open.hasTests = true;
  }, true);
}

function todo(title: string, ...rest: unknown[]): void {
  if (rest.length > 0) throw errorOf({ name: "TypeError", message: "test.todo takes a title and nothing else" });
  add(() => runner.test.todo(title));
  state().open.hasTests = true;
}

function suites(mode?: "only" | "skip") {
  return withEach((title, body) => {
    const [own, name, block]: [ReturnType<typeof state>, string, Block] = [
      state(),
      titleOf(title),
      { entries: [], hasTests: false },
    ];
    mustBeFunction(body, `the describe "${name}"`);
    add(() => (mode ? runner.describe[mode] : runner.describe)(name, () => block.entries.forEach((entry) => entry())));
    const outer = own.open;
    own.open = block;
    try {
      const result = (body as () => unknown)();
      if (result !== undefined) {
        const hint = isPromise(result) ? "declare its tests at once, and await in beforeAll" : undefined;
        throw errorOf({ message: `the function of the describe "${name}" must not return anything`, hint });
      }
    } finally {
      own.open = outer;
      outer.hasTests ||= block.hasTests;
    }
    if (block.hook && !block.hasTests) unit.failures.push(failureOf(block.hook));
  }, false);
}

function hook(name: "beforeAll" | "afterAll" | "beforeEach" | "afterEach") {
  return (body: Callback, timeout?: number): void => {
    mustBeFunction(body, name);
    let run = adapt(body, true);
    if (name === "afterEach") run = recording(run, (error) => currentNode()?.record(error));
    if (name === "afterAll") run = recording(run, (error) => unit.failures.push(failureOf(error)));
    add(() => runner[name](run, timeout || unit.settings.hookTimeout));
    const { open, file } = state();
    if (open !== file && !open.hasTests)
      open.hook ??= errorOf({ message: `${name} is in a describe that has no tests` });
  };
}

const failing = (...flags: Flag[]) => Object.assign(tests(...flags), { failing: tests(...flags, "failing") });
const modes = (...flags: Flag[]) =>
  Object.assign(failing(...flags), { only: failing(...flags, "only"), skip: failing(...flags, "skip") });
const test = Object.assign(modes(), { concurrent: modes("concurrent"), todo });
const describe = Object.assign(suites(), { only: suites("only"), skip: suites("skip") });

export const declarations = {
  test,
  it: test,
  fit: test.only,
  xit: test.skip,
  xtest: test.skip,
  describe,
  fdescribe: describe.only,
  xdescribe: describe.skip,
  beforeAll: hook("beforeAll"),
  afterAll: hook("afterAll"),
  beforeEach: hook("beforeEach"),
  afterEach: hook("afterEach"),
};
