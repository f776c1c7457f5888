// greenroom's own API.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const IMPORTS = `import { assert, clock, equal, errorf, expect, fatalf, gen, law, test, vi } from "greenroom";
const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));\n`;

const suite = (t, source, files = {}) => project(t, { "a.test.ts": IMPORTS + source, ...files });

/** The failures of each test that has any, without their frames. */
const failures = ({ report }) =>
  Object.fromEntries(
    report.testResults
      .flatMap((file) => file.assertionResults)
      .filter((result) => result.failureMessages.length > 0)
      .map((result) => [result.title, result.failureMessages.map((text) => text.split(/\n {4}at /)[0])]),
  );

test("a child starts where it is written, or after the sibling that is still running", (t) => {
  const app = suite(
    t,
    `test("parent", async () => {
      const log: string[] = [];
      test("sync", () => void log.push("sync"));
      log.push("parent");
      test("slow", async () => { await sleep(20); test("grandchild", () => void log.push("grandchild")); });
      test.skip("skipped", () => errorf("ran"));
      test.todo("later");
      const queued = test.each([[1, "a"]])("row %v %v #%#", (n, text) => void log.push(n + text));
      log.push("goes on");
      await queued;
      equal(log, ["sync", "parent", "goes on", "grandchild", "1a"]);
    });`,
  );
  const passed = ["parent", "sync", "slow", "grandchild", "row 1 a #0"].map((title) => [title, "passed"]);
  assert.deepEqual(app.test().verdicts, { ...Object.fromEntries(passed), skipped: "skipped", later: "todo" });
});

test("only leaves out the other top-level tests, and CI refuses it", (t) => {
  const app = suite(t, `test("other", () => {}); test.only("chosen", () => test("child", () => {}));`);
  assert.deepEqual(app.test().verdicts, { other: "skipped", chosen: "passed", child: "passed" });
  assert.equal(app.test([], { CI: "1" }).status, 1);
});

test("assertions record what they saw and go on", (t) => {
  const app = suite(
    t,
    `test("all", () => {
      const [cart, limit] = [{ items: [1], total: 3 }, 2];
      assert(cart.total < limit && cart.items.length > 0, "over");
      assert(cart.items.includes(limit + 7));
      equal("a\\nb", "a\\nc");
      errorf("%v is %v%", { a: 1 }, "all");
      try { fatalf("stop"); } catch {}
    });
    test("bytes", () => equal(Uint8Array.of(1).buffer, Uint8Array.of(2).buffer));`,
  );
  const { all, bytes } = failures(app.test());
  assert.deepEqual(all, [
    "AssertionError: over: `cart.total < limit && cart.items.length > 0` is false\n  cart.total is 3\n  limit is 2",
    "AssertionError: `cart.items.includes(limit + 7)` is false\n  cart.items is [ 1 ]\n  limit + 7 is 9",
    "AssertionError: expected 'a\\nb' to equal 'a\\nc'\n\n- Expected\n+ Received\n\n  a\n- c\n+ b",
    "AssertionError: { a: 1 } is all%",
    "AssertionError: stop",
  ]);
  assert.equal(bytes.length, 1);
});

test("what expect says of a child is the child's", (t) => {
  const app = suite(
    t,
    `test("parent", () => {
      test("thrown", () => expect(1).toBe(2));
      test("soft", () => void expect.soft(true).toBeFalsy());
      test("count", () => { expect.assertions(2); expect(vi.fn()).not.toHaveBeenCalled(); });
      test("snapshot", () => expect(7).toMatchSnapshot());
    });
    test("another", () => expect(8).toMatchSnapshot());`,
  );
  const { thrown, soft, count, ...rest } = failures(app.test());
  assert.match(thrown[0], /expected 1 to be 2.*\n\n- Expected\n\+ Received\n\n- 2\n\+ 1$/);
  assert.match(soft[0], /expected true to be falsy/);
  assert.deepEqual([count, rest], [["Error: expected number of assertions to be 2, but got 1"], {}]);
  assert.match(app.read("__snapshots__/a.test.ts.snap"), /`another 1`\] = `8`;\n\n.*`parent > snapshot 1`\] = `7`/);
});

test("time-outs cost one test, and a late assertion is not lost", (t) => {
  const app = suite(
    t,
    `test("parent", async () => {
      test("hangs", { timeout: 10 }, () => new Promise(() => {}));
      test("hasty", () => void setTimeout(() => errorf("late"), 5));
      await sleep(50);
    });
    test("frozen", async () => { clock.now(); await sleep(1); });`,
  );
  const run = app.test();
  assert.deepEqual(run.verdicts, { parent: "failed", hangs: "failed", hasty: "passed", frozen: "failed" });
  assert.match(run.messages, /after "hasty" had ended: late\nhint: await the work that makes this check/);
  assert.match(run.messages, /timed out in 5000ms.\nhint: the test's clock stands still/);
});

test("--retry tries a test again with its children", (t) => {
  const app = suite(t, `let tries = 0; test("flaky", () => test("child", () => equal(++tries, 2)));`);
  assert.equal(app.test().status, 1);
  app.green(2, ["--retry", "1"]);
});

test("a law is shrunk, and counts its inputs", (t) => {
  const app = suite(
    t,
    `law("small", [gen.nat()], (n) => assert(n < 10));
    law("false", [gen.nat()], (n) => n < 5);
    law("holds", [gen.string()], async (text) => { gen.pre(text !== ""); expect(text).toBeTruthy(); });`,
  );
  assert.deepEqual(failures(app.test()), {
    small: ["AssertionError: for 10 (input 1, shrunk)\n`n < 10` is false\n  n is 10"],
    false: ["Error: for 5 (input 1, shrunk)\nthe law returned false"],
  });
  assert.match(app.command(["test"]).output, /3 laws over 102 inputs/);
});

test("the clock moves only when told to, and each top-level test has its own", (t) => {
  const app = suite(
    t,
    `test("moves", async () => {
      clock.set("2030-01-01");
      let ticks = 0;
      setInterval(() => ticks++, 1000);
      await clock.advance(3500);
      equal([ticks, new Date().toISOString()], [3, "2030-01-01T00:00:03.500Z"]);
    });
    test("starts", () => equal(clock.now(), new Date("2025-01-01")));`,
  );
  app.green(2);
});

test("exported functions are tests, and so are blocks in the source", (t) => {
  const app = project(t, {
    "src/half.ts": `export const half = (n: number) => n / 2;
      if (import.meta.test) import.meta.test.test("in the source", () => import.meta.test.equal(half(4), 2));`,
    "tests/half.ts": `import { equal } from "greenroom";
      import { half } from "../src/half";
      export function optional(n?: number) { equal(half(n ?? 2), 1); }
      export const rejects = async () => { throw new Error("no"); };
      export function required(n: number) {}
      export function _helper() {}`,
  });
  const verdicts = { "in the source": "passed", optional: "passed", rejects: "failed", required: "skipped" };
  assert.deepEqual(app.test().verdicts, verdicts);
  app.edit("tests/half.ts", "n?:", "n:");
  assert.equal(app.test().verdicts.optional, "skipped");
});
