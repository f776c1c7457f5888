// Tests that both fail and pass on the same inputs, and shuffled orders.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const API = 'import { describe, expect, test } from "vitest";\n';
const results = ({ report }) => report.testResults.flatMap((file) => file.assertionResults);
const flaky = (run) => results(run).flatMap((test) => (test.flaky ? [test.title] : []));
const flakyInStatus = (app) =>
  JSON.parse(app.command(["status", "--json"]).stdout).tests.flatMap((test) => (test.flaky ? [test.name] : []));

test("a test whose verdict changes while its inputs do not is marked until they do", (t) => {
  // The mask of a process is inherited from the shell, and is no input that greenroom records.
  const app = project(t, {
    "mask.js": "export const mask = () => process.umask();",
    "a.test.js": `${API}import { mask } from "./mask.js";
      test("wavers", () => expect(mask()).toBe(0o22));
      test("steady", () => {});`,
    "b.test.js": `${API}test("apart", () => {});`,
  });
  const before = process.umask(0o22);
  t.after(() => process.umask(before));
  assert.deepEqual(flaky(app.green(3, ["--no-server"])), []);
  process.umask(0o2);
  assert.deepEqual(flaky(app.test(["--no-server", "--all"])), ["wavers"]);
  process.umask(0o22);
  for (const _ of [1, 2]) {
    const run = app.green(3);
    assert.deepEqual([flaky(run), run.ran], [["wavers"], ["steady", "wavers"]]);
  }
  assert.match(app.command(["test"]).output, /FLAKY a.test.js > wavers\n[^]*3 passed \(1 flaky\)/);
  assert.match(app.command(["test", "--reporter", "junit"]).output, /<property name="flaky" value="true"/);
  assert.match(
    app.command(["test", "--reporter", "github"]).output,
    /^::warning file=a.test.js,title=a.test.js > wavers/,
  );
  assert.deepEqual(flakyInStatus(app), ["wavers"]);
  assert.match(app.command(["status"]).output, /✓ wavers +flaky/);
  assert.match(app.command(["why", "wavers"]).output, /will run again: it is flaky/);

  app.edit("mask.js", "process.umask()", "0o22");
  assert.deepEqual(flaky(app.green(3)), []);
  assert.deepEqual(app.green(3).ran, []);
});

test("a pass on a later try is flaky, whatever the flags of the next command", (t) => {
  const app = project(t, {
    "a.test.js": `${API}let tries = 0;
      test("second time", () => expect(++tries).toBe(2));
      test.fails("meant to fail", () => expect(1).toBe(2));`,
  });
  assert.deepEqual(flaky(app.green(2, ["--retry", "2"])), ["second time"]);
  assert.equal(app.green(2, ["--retry", "2"]).ran.length, 2);
  assert.deepEqual(flakyInStatus(app), ["second time"]);
  const plain = app.test();
  assert.deepEqual([plain.status, flaky(plain)], [1, ["second time"]]);
});

test("a failure that an edit or an update mends is not flaky", (t) => {
  const app = project(t, {
    "n.js": "export const n = 1;",
    "a.test.js": `${API}import { n } from "./n.js";\ntest("a", () => expect(n).toMatchSnapshot());`,
  });
  app.green(1);
  app.green(1);
  app.edit("n.js", "1", "2");
  assert.deepEqual(flaky(app.test()), []);
  assert.deepEqual(flaky(app.green(1, ["-u"])), []);
  assert.deepEqual(flaky(app.green(1)), []);
  app.edit("n.js", "2", "1");
  assert.deepEqual(flaky(app.test(["--all"])), []);
});

const LETTERS = "abcdefgh";
const logs = (name) => `test("${name}", () => fs.appendFileSync("order", "${name}"));`;
const FS = 'import fs from "node:fs";\n';

function orderOf(app, flags) {
  fs.rmSync(app.path("order"), { force: true });
  const { status, output } = app.command(["test", "--workers", "1", ...flags]);
  assert.equal(status, 0, output);
  return { order: app.read("order"), seed: /Seed +(-?\d+)/.exec(output)?.[1] };
}

test("a printed seed gives the same order again, by Vitest's flags and settings", (t) => {
  const app = project(t, { "a.test.js": API + FS + [...LETTERS].map(logs).join("\n") });
  assert.deepEqual(orderOf(app, []), { order: LETTERS, seed: undefined });
  const drawn = orderOf(app, ["--sequence.shuffle"]);
  assert.deepEqual(orderOf(app, ["--sequence.shuffle.tests", `--sequence.seed=${drawn.seed}`]), drawn);
  const fixed = orderOf(app, ["--sequence.shuffle", "--seed", "7"]);
  assert.notEqual(fixed.order, LETTERS);
  app.write({ "vitest.config.js": "export default { test: { sequence: { shuffle: true, seed: 7 } } };" });
  assert.deepEqual(orderOf(app, []), fixed);
  assert.equal(orderOf(app, ["--sequence.shuffle=false"]).order, LETTERS);
});

test("files are shuffled by the seed alone", (t) => {
  const files = Object.fromEntries([...LETTERS].map((name) => [`${name}.test.js`, API + FS + logs(name)]));
  const order = (app, seed) => orderOf(app, ["--sequence.shuffle.files", "--seed", seed]).order;
  const [app, elsewhere] = [project(t, files), project(t, files)];
  assert.equal(order(app, "1"), order(elsewhere, "1"));
  assert.notEqual(order(app, "1"), order(app, "2"));
});

test("Jest's --randomize gives its seed to the tests, and leaves ordinary results alone", (t) => {
  const app = project(t, {
    "package.json": '{ "jest": {} }',
    "a.test.js": `let last = -1;
      test.each([0, 1, 2, 3, 4, 5])("step %i", (step) => expect(step).toBe(++last));
      test("seed", () => console.log("seed is", jest.getSeed()));`,
  });
  app.green(7);
  const { status, output } = app.command(["test", "--randomize", "--seed", "-12"]);
  assert.equal(status, 1);
  assert.match(output, /seed is -12\n[^]*Seed +-12/);
  assert.deepEqual([app.green(7).ran, flakyInStatus(app)], [[], []]);
});
