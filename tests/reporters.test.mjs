// Each reporter, and the flags that choose what runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const SHOP = {
  "package.json": '{ "jest": { "projects": ["<rootDir>/cart", "<rootDir>/mail"] } }',
  "cart/a.test.js": `test("adds", () => {
  console.log("adding");
  expect([1]).toEqual([2]);
});
test("empties", () => {});
`,
  "mail/b.test.js": 'describe("mail", () => { test("sends", () => {}); test.todo("bounces"); });',
};

test("a failure is shown as a compiler would show it", (t) => {
  const { status, output } = project(t, SHOP).command(["test"]);
  assert.equal(status, 1);
  assert.equal(
    output,
    `FAIL [cart] cart/a.test.js > adds
Error: expect(received).toEqual(expected) // deep equality
 --> cart/a.test.js:3:15
  |
1 | test("adds", () => {
2 |   console.log("adding");
3 |   expect([1]).toEqual([2]);
  |               ^^^^^^^
4 | });
  |

- Expected  - 1
+ Received  + 1

  Array [
-   2,
+   1,
  ]
stdout | adding

Files      1 failed, 1 passed
Tests      1 failed, 2 passed, 1 to do
Checks     1 assertion
Time       <time>
`,
  );
});

test("the reporters for programs, and --outputFile", (t) => {
  const app = project(t, SHOP);
  const report = (...args) => app.command(["test", "--reporter", ...args]).output;
  assert.match(report("dot", "cart"), /^x\.\n\nFAIL /);
  assert.match(report("github"), /^::error file=cart\/a.test.js,line=3,col=15,title=.*adds::Error: expect/);
  assert.match(report("junit", "--outputFile", "out/report.xml"), /^FAIL /);
  assert.match(app.read("out/report.xml"), /<testsuites name="greenroom" tests="4" skipped="1" failures="1"/);
});

test("paths, --project, -t and --bail choose what runs", (t) => {
  const app = project(t, SHOP);
  const mail = { sends: "passed", bounces: "todo" };
  assert.deepEqual(app.test(["mail/"]).verdicts, mail);
  assert.deepEqual(app.test(["--project", "mail"]).verdicts, mail);
  const named = app.test(["-t", "^mail sends$"]);
  assert.deepEqual([named.status, named.verdicts.sends, named.verdicts.adds], [0, "passed", "skipped"]);
  app.write({ "cart/c.test.js": SHOP["cart/a.test.js"] });
  const { output } = app.command(["test", "cart", "--all", "--bail", "1", "--workers", "1"]);
  assert.match(output, /Files +1 failed\n[^]*Stopped +by --bail/);
});

test("files as other editors save them, in a folder with an awkward name", (t) => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const files = {
    "package.json": saved("{}\n"),
    "jest.config.json": saved('{\n"testMatch": ["<rootDir>/app/**/*.test.ts"], "setupFiles": ["<rootDir>/app/é.js"] }'),
    "tsconfig.json": saved("{\n// none\n}"),
    "app/é.js": saved("globalThis.text = `a\nb`;\n"),
    "app/[id] (new)/a.test.ts": saved(
      '/**\n * @jest-environment node\n */\ntest("é", () => expect(text).toMatchSnapshot());',
    ),
    "app/[id] (new)/__snapshots__/a.test.ts.snap": saved('// Jest Snapshot v1\n\nexports[`é 1`] = `\n"a\nb"\n`;\n'),
  };
  const app = project(t, files, { name: "Zoë's [app] (2)" });
  app.green(1, ["app/[id] (new)"], { CI: "1" });
  app.edit("app/é.js", "b`", "c`");
  assert.match(app.command(["test"]).output, / --> app\/\[id\] \(new\)\/a.test.ts:4:30\n/);
});
