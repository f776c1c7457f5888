// Which tests an edit runs again.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { project } from "./support/project.mjs";

/** One top-level test for each expression, which must be truthy. */
const suite = (imports, checks) =>
  [`import { assert, test } from "greenroom";`, imports]
    .concat(Object.entries(checks).map(([name, check]) => `test("${name}", async () => assert(${check}));`))
    .join("\n");

/** Makes each change in turn, and checks that exactly the tests named after it run. */
function check(t, files, changes) {
  const app = project(t, files);
  assert.equal(app.test().status, 0);
  for (const [change, ...expected] of changes) {
    if (typeof change === "function") change(app);
    else app.edit(...change);
    assert.deepEqual(app.test().ran, expected.sort(), String(change));
  }
}

test("a result rests on the functions that ran and the bindings that they name", (t) => {
  const money = `const VAT = 0.2;
    const RATES = { full: VAT, cut: (net: number) => net / 2 };
    export function gross(net: number) { return net * (1 + RATES.full); }
    export const label = (amount: number) => "EUR " + Math.round(amount);
    export class Till { open() { return 1; } close() { return 2; } }`;
  const checks = { gross: "gross(10)", label: "label(3)", open: "new Till().open()", arity: "gross.length" };
  check(t, { "money.ts": money, "a.test.ts": suite('import { gross, label, Till } from "./money";', checks) }, [
    [["money.ts", "EUR", "USD"], "label"],
    [["money.ts", "0.2", "0.3"], "gross"],
    [["money.ts", "net / 2", "net / 3"]],
    [["money.ts", "return 2", "return 3"]],
    [["money.ts", "close()", "shut()"], "open"],
    [["money.ts", "gross(net: number)", "gross(net: number, unit?: string)"], "gross", "arity"],
    [["money.ts", "const VAT", "// Why.\n\ntype Unused = 1;\nexport function unused() {}\nconst   VAT: number"]],
    [["money.ts", "export class", "const Math = { round: () => 1 };\nexport class"], "label"],
    [["a.test.ts", "label(3)", "label(4)"], "label"],
    [["money.ts", "export class", "console.log();\nexport class"], ...Object.keys(checks)],
    [["money.ts", "console.log();\n", ""]],
  ]);
});

test("what can be seen of a module without running it counts", (t) => {
  const checks = {
    names: "Object.keys(all).length",
    member: "all.one",
    source: "String(all.two)",
    self: "all.viaThis()",
    missing: "!all.later",
    dynamic: '(await import("./parts")).one',
  };
  const files = {
    "index.ts": 'export * from "./empty"; export * from "./parts";',
    "empty.ts": "export {};",
    "parts.ts":
      "export const one = 1, other = 5; export function two() { return 2; } export function viaThis() { return this.other; }",
    "a.test.ts": suite('import * as all from "./index";', checks),
  };
  check(t, files, [
    [["parts.ts", "return 2", "return 3"], "source"],
    [["parts.ts", "other = 5", "other = 6"], "names", "self", "dynamic"],
    [["empty.ts", "export {}", "export const one = 7"], "names", "member"],
    [["empty.ts", "one = 7", "one = 7, later = 0"], "names", "missing"],
  ]);
});

test("files, folders, variables, resolution and dependencies are inputs", (t) => {
  const checks = {
    file: 'fs.readFileSync("data/a.txt")',
    folder: '(await fs.promises.readdir("data")).length',
    absent: 'typeof fs.existsSync("lock")',
    variable: 'process.env.SHOP !== "x"',
    glob: 'import.meta.glob("./pages/*.ts")',
    optional: 'await import("./ex" + "tra").catch(() => 1)',
    shadowed: '(await import("./t" + "ax")).rate',
    dependency: '(await import("d" + "ep")).answer',
    temporary: 'fs.readdirSync(fs.mkdtempSync(scratch + "/t"))',
  };
  const scratch = fs.mkdtempSync("/tmp/greenroom-scratch-");
  t.after(() => fs.rmSync(scratch, { recursive: true }));
  const files = {
    "data/a.txt": "one",
    "tax/index.ts": "export const rate = 1;",
    "node_modules/dep/index.js": "exports.answer = 1;",
    "a.test.ts": suite(`import fs from "node:fs"; const scratch = "${scratch}";`, checks),
  };
  const keepingTimes = (app) => {
    const { atime, mtime } = fs.statSync(app.path("data/a.txt"));
    app.write({ "data/a.txt": "two" });
    fs.utimesSync(app.path("data/a.txt"), atime, mtime);
  };
  check(t, files, [
    [(app) => app.write({ "data/a.txt": "one" })],
    [keepingTimes, "file"],
    [(app) => app.write({ "data/b.txt": "", lock: "" }), "folder", "absent"],
    [(app) => Object.assign(app.env, { SHOP: "live", UNREAD: "1" }), "variable"],
    [(app) => app.write({ "pages/home.ts": "", "extra.ts": "" }), "glob", "optional"],
    [(app) => app.write({ "tax.ts": "export const rate = 2;" }), "shadowed"],
    [["node_modules/dep/index.js", "1", "2"], "dependency"],
    [(app) => app.command(["stop"])],
    [(app) => (app.env.TZ = "Asia/Tokyo"), ...Object.keys(checks)],
    [(app) => app.write({ "vitest.config.ts": "export default { test: { retry: 1 } };" }), ...Object.keys(checks)],
    [["vitest.config.ts", "export", "// Why.\nexport"]],
  ]);
});

test("a Vitest file is one unit, and rests on its mocks, set-up, snapshot and pragma", (t) => {
  const files = {
    "vitest.config.ts": 'export default { test: { setupFiles: "./setup.ts" } };',
    "setup.ts": "globalThis.ready = 1;",
    "mail.ts": "export const send = () => 1;",
    "a.test.ts": `import { expect, test, vi } from "vitest"; import { send } from "./mail"; vi.mock("./mail");
      test("one", () => expect(send()).not.toBe(1));
      test("two", () => expect("text").toMatchSnapshot());`,
    "__snapshots__/a.test.ts.snap":
      '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`two 1`] = `"text"`;\n',
    "b.test.ts": 'import { expect, test } from "vitest"; test("other", () => expect(ready).toBeTruthy());',
  };
  check(t, files, [
    [["mail.ts", "=> 1", "=> 2"]],
    [(app) => app.write({ "__mocks__/mail.ts": "export const send = () => 3;" }), "one", "two"],
    [["__snapshots__/a.test.ts.snap", "text", "other"], "one", "two"],
    [["b.test.ts", "import", "// @vitest-environment happy-dom\nimport"], "other"],
    [["setup.ts", "1", "2"], "one", "two", "other"],
  ]);
});

test("what cannot be observed is never reused, and the date is not reused in CI", (t) => {
  const checks = {
    process: 'execSync("true")',
    write: '!fs.writeFileSync("out.txt", "")',
    date: "Date.now()",
    random: "crypto.randomUUID()",
    fixed: "new Date(0)",
  };
  const app = project(t, {
    "a.test.ts": suite('import fs from "node:fs"; import { execSync } from "node:child_process";', checks),
  });
  app.green(5);
  assert.deepEqual(app.green(5).ran, ["process", "write"]);
  app.green(5, [], { CI: "true" });
  assert.deepEqual(app.green(5, [], { CI: "true" }).ran, ["date", "process", "random", "write"]);
});

test("a configuration is cached by what it read, but not its commands' answers or its secrets", (t) => {
  const app = project(t, {
    "vitest.config.ts": `import { execSync } from "node:child_process"; import fs from "node:fs";
      process.env.TOKEN = fs.readFileSync(".env", "utf8").split("=")[1];
      export default { define: { BUILD: String(execSync("cat build")) } };`,
    ".env": "TOKEN=do-not-store-this",
    build: "1",
    "a.test.ts": suite("", { build: "BUILD === 1 && process.env.TOKEN" }),
  });
  app.green(1);
  assert.deepEqual(app.green(1).ran, []);
  for (const name of fs.readdirSync(app.path(".greenroom/cache")))
    assert.doesNotMatch(app.read(`.greenroom/cache/${name}`), /do-not-store/);
  app.write({ build: "2" });
  assert.equal(app.test().status, 1);
});

test("a module that a test has just written is loaded as it now is", (t) => {
  const generate = 'fs.writeFileSync("made.js", `export default "${process.env.WORD}"`)';
  const made = `(${generate}, (await import("./made.js")).default === process.env.WORD)`;
  const app = project(t, { "a.test.ts": suite('import fs from "node:fs";', { made }) });
  for (const WORD of ["one", "two", "three"]) app.green(1, [], { WORD });
});

test("a reused failure points at today's line", (t) => {
  const app = project(t, {
    "money.ts": 'export function other() {}\nexport function gross() {\n  throw new Error("no");\n}',
    "a.test.ts": suite('import { gross } from "./money";', { gross: "gross()" }),
  });
  assert.match(app.test().messages, /money\.ts:3:9[^]*a\.test\.ts:3:/);
  app.edit("money.ts", "other() {}", "other() {\n  return 1;\n}\n// Why.");
  app.edit("a.test.ts", "test(", "\n\ntest(");
  for (const flags of [[], ["--no-server"]]) {
    const { ran, messages } = app.test(flags);
    assert.deepEqual(ran, []);
    assert.match(messages, /money\.ts:6:9[^]*a\.test\.ts:5:/);
  }
  assert.match(app.test(["--all"]).messages, /money\.ts:6:9[^]*a\.test\.ts:5:/);
});

test("status and why run nothing, and say what changed", (t) => {
  const checks = { gross: "gross()", shell: 'require("node:child_process").execSync("echo >> runs")' };
  const app = project(t, {
    "money.ts": "export const gross = () => 1;",
    "a.test.ts": suite('import { gross } from "./money";', checks),
  });
  const statuses = () =>
    JSON.parse(app.command(["status", "--json"]).stdout).tests.map(({ name, status }) => `${name} ${status}`);
  assert.deepEqual(statuses(), ["a.test.ts stale"]);
  app.green(2);
  app.edit("money.ts", "1", "2");
  assert.deepEqual(statuses(), ["gross stale", "shell passed"]);
  assert.match(
    app.command(["why", "gross"]).output,
    /^a\.test\.ts › gross\n {2}is stale: `gross` in money\.ts changed\n/,
  );
  assert.match(
    app.command(["why", "shell"]).output,
    /will run again: it starts the process `echo`, so its result is never reused/,
  );
  assert.equal(
    app.command(["why", "money.ts"]).output,
    "These tests reach money.ts\n  a.test.ts › gross: uses `gross`\n  a.test.ts › shell: only loads or reads it\n",
  );
  assert.equal(app.read("runs"), "\n");
  app.green(2);
  assert.match(
    app.command(["why", "gross"]).output,
    /is up to date\n {2}last passed, and ran because `gross` in money\.ts changed/,
  );
  assert.equal(app.command(["why", "nothing"]).status, 2);
});
