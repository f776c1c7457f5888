// Jest's `describe`, `test` and hooks, on Vitest's runner.
//
// Jest calls a `describe`'s function at once, where Vitest calls it later, and it reads time-outs only when the
// tests run. So declarations are gathered Jest's way, and replayed to the runner after the file has been read.
import * as runner from "@vitest/runner";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { state } from "./state";

type Done = ((error?: unknown) => void) & { fail(error: unknown): void };
type Callback = (this: object, done: Done) => unknown;
type Flag = "only" | "skip" | "todo" | "concurrent" | "fails";
type Declare = (title: unknown, body?: Callback, timeout?: number) => void;

const titleOf = (title: unknown): string => (typeof title === "function" ? title.name : String(title));

/** The runner must see no parameters, which it would take for fixtures, and no result, which it would take for a clean-up. */
function adapt(body: Callback): () => Promise<void> | undefined {
  return () => {
    if (body.length === 0) {
      const result = (body as () => PromiseLike<unknown> | undefined).call({});
      return typeof result?.then === "function" ? Promise.resolve(result).then(() => {}) : undefined;
    }
    return new Promise((resolve, reject) => {
      let hasReturned = false;
      // What the function throws after calling `done` still fails the test.
      const done = (error?: unknown): void =>
        error ? reject(error) : hasReturned ? resolve() : void Promise.resolve().then(() => resolve());
      const result = body.call({}, Object.assign(done, { fail: reject })) as PromiseLike<unknown> | undefined;
      hasReturned = true;
      if (typeof result?.then === "function")
        reject(errorOf({ message: "Test functions cannot both take a 'done' callback and return something." }));
    });
  };
}

function add(entry: () => void): void {
  if (!unit.isCollecting)
    throw errorOf({ message: "tests and hooks cannot be declared inside a test, or after the file has been read" });
  state().open.push(entry);
}

function withEach(declare: Declare, supportsDone: boolean): Declare & { each: Function } {
  const each = (table: never, ...values: never[]) =>
    library("jest-each").bind(declare as never, supportsDone)(table, ...values);
  return Object.assign(declare, { each });
}

function tests(...flags: Flag[]) {
  return withEach((title, body, timeout) => {
    if (typeof body !== "function" && !flags.includes("todo")) {
      throw errorOf({
        name: "TypeError",
        message: `the test "${titleOf(title)}" has no function`,
        hint: "use test.todo for a placeholder",
      });
    }
    const options = Object.fromEntries(flags.map((flag) => [flag, true]));
    add(() =>
      runner.test(titleOf(title), { ...options, timeout: timeout ?? unit.settings.testTimeout }, body && adapt(body)),
    );
  }, true);
}

function suites(mode?: "only" | "skip") {
  return withEach((title, body) => {
    const [own, entries] = [state(), [] as (() => void)[]];
    add(() =>
      (mode ? runner.describe[mode] : runner.describe)(titleOf(title), () => entries.forEach((entry) => entry())),
    );
    const outer = own.open;
    own.open = entries;
    try {
      (body as () => void)();
    } finally {
      own.open = outer;
    }
  }, false);
}

const hook = (name: "beforeAll" | "afterAll" | "beforeEach" | "afterEach") => (body: Callback, timeout?: number) =>
  add(() => runner[name](adapt(body), timeout ?? unit.settings.hookTimeout));

const failing = (...flags: Flag[]) => Object.assign(tests(...flags), { failing: tests(...flags, "fails") });
const modes = (...flags: Flag[]) =>
  Object.assign(failing(...flags), { only: failing(...flags, "only"), skip: failing(...flags, "skip") });
const test = Object.assign(modes(), { concurrent: modes("concurrent"), todo: tests("todo") });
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
