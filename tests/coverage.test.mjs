// `--coverage`: what is counted, which files, the thresholds and the reports.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { archive, project } from "./support/project.mjs";
import { runJest } from "./support/jest.mjs";
import { API, site } from "./support/sessions.mjs";

const HALF = `export const used = () => 1;\nexport function unused() {\n  return "</code><script>";\n}\n`;
const FILES = {
  "src/half.js": HALF,
  "src/lib/untested.js": "export const alone = 1;\n",
  "src/half.test.js": `import { used } from "./half.js";\ntest("passes", () => expect(used()).toBe(1));`,
};
const vitest = (coverage) => ({
  "vitest.config.js": `export default ${JSON.stringify({ test: { globals: true, coverage } })}`,
});
const jest = (config) => ({ "jest.config.json": JSON.stringify(config) });
const names = (app, run) => Object.keys(run.report.coverageMap).map((path) => path.slice(app.root.length + 1));

/** What is counted on a line, as `language.txt` writes it. */
function counted(file, line) {
  const on = (map, counts, start) => Object.keys(map).flatMap((id) => (start(map[id]).line === line ? counts[id] : []));
  const kinds = {
    s: on(file.statementMap, file.s, (it) => it.start),
    f: on(file.fnMap, file.f, (it) => it.decl.start),
    b: on(file.branchMap, file.b, (it) => it.loc.start),
  };
  return Object.entries(kinds)
    .flatMap(([kind, counts]) => (counts.length > 0 ? kind + counts : []))
    .join(" ");
}

test("counts as Istanbul does, and changes nothing that a test can see", (t) => {
  const files = archive("coverage/language");
  const app = project(t, files);
  // The first run writes the snapshot, and the second leaves a result that holds.
  app.green(2);
  app.green(2);
  const run = app.green(2, ["--coverage"]);
  assert.deepEqual(run.ran.length, 2);
  assert.deepEqual(names(app, run), ["src/Count.vue", "src/ignored.js", "src/same.ts", "src/shapes.ts"]);
  for (const name of names(app, run).slice(1)) {
    const file = run.report.coverageMap[app.path(name)];
    const lines = files[name].split("\n");
    const actual = lines.map((text, index) =>
      `${text.split(" //> ")[0]} //> ${counted(file, index + 1)}`.replace(/ \/\/> $/, ""),
    );
    assert.deepEqual(actual, lines);
  }
  const vue = run.report.coverageMap[app.path("src/Count.vue")];
  assert.deepEqual(
    [3, 4, 7, 8].map((line) => counted(vue, line)),
    ["f0", "s0", "", ""],
  );
  assert.match(counted(vue, 12), /b1,0/);
  assert.deepEqual([app.green(2).ran, app.green(2, ["--coverage"]).ran], [[], []]);
});

test("code that runs in a session counts", (t) => {
  const app = site(t, {
    "Counter.tsx": `import { useState } from "react";
      export function Counter() {
        const [count, setCount] = useState(0);
        const add = () => setCount(count + 1);
        return <button onClick={add}>{count > 5 ? "many" : count}</button>;
      }`,
    "counter.test.tsx": `${API}\nimport { Counter } from "./Counter";
      test("adds", async () => {
        const s = await app(Counter);
        await s.click("button");
        equal(s.state.count, 1);
      });`,
  });
  const file = app.green(1, ["--coverage"]).report.coverageMap[app.path("Counter.tsx")];
  assert.deepEqual(
    [4, 5].map((line) => counted(file, line)),
    ["s2,1 f1", "s2 b0,2"],
  );
});

test("follows Vitest's settings and thresholds", (t) => {
  const app = project(t, { ...FILES, ...vitest({ enabled: true }), "src/broken.js": "export {" });
  assert.deepEqual(names(app, app.green(1)), ["src/half.js"]);
  assert.equal(app.green(1, ["--no-coverage"]).report.coverageMap, undefined);
  const run = (coverage) => (app.write(vitest({ include: ["src/**"], ...coverage })), app.test(["--coverage"]));
  assert.deepEqual(names(app, run({})), ["src/half.js", "src/lib/untested.js"]);
  assert.match(
    app.command(["test", "--coverage"]).stdout,
    /All files +\| +50 \| +100 \| +50 \| +33\.33 \|[^]*src\/broken\.js is left out/,
  );
  assert.deepEqual(names(app, run({ exclude: ["lib"] })), ["src/half.js"]);
  for (const [thresholds, missed] of [
    [{ statements: 50, lines: -2, "src/half.js": { lines: 50 } }, ""],
    [{ lines: 34 }, "all files: 33.33% of lines are covered, below the threshold of 34%"],
    [{ lines: -1 }, "all files: 2 lines are not covered, and the threshold allows 1"],
    [{ statements: 50, perFile: true }, "src/lib/untested.js: 0% of statements"],
    [{ "src/lib/**": { 100: true } }, "src/lib/**: 0% of statements"],
  ]) {
    const { status, messages } = run({ thresholds });
    assert.deepEqual([status, messages.includes(missed)], [missed ? 1 : 0, true], messages);
  }
  assert.match(run({ thresholds: { line: 80 } }).messages, /`test\.coverage\.thresholds\.line` is not a threshold/);
  assert.match(run({ reporter: ["teamcity"] }).messages, /"teamcity", a report that greenroom does not write/);
  app.green(1);
  app.edit("src/half.test.js", "toBe(1)", "toBe(2)");
  assert.equal(run({}).report.coverageMap, undefined);
  assert.equal(names(app, run({ reportOnFailure: true })).length, 2);
});

test("follows Jest's", (t) => {
  const app = project(t, { ...FILES, "src/__mocks__/x.js": HALF });
  const run = (config) => (
    app.write(jest({ collectCoverage: true, collectCoverageFrom: ["src/**"], ...config })),
    app.test()
  );
  assert.deepEqual(names(app, run({ coverageDirectory: "<rootDir>/out" })), ["src/half.js", "src/lib/untested.js"]);
  assert.match(app.read("out/lcov.info"), /^TN:\nSF:src\/half\.js\n[^]*FNDA:0,unused\nDA:1,1\nDA:3,0\nLF:2\nLH:1\n/);
  assert.deepEqual(names(app, run({ collectCoverageFrom: ["src/**", "!**/lib/**"] })), ["src/half.js"]);
  assert.deepEqual(names(app, run({ coveragePathIgnorePatterns: ["<rootDir>/src/half"] })), ["src/lib/untested.js"]);
  assert.equal(run({ coverageThreshold: { global: { lines: 50 }, "./src/lib/": { lines: -1 } } }).status, 0);
  assert.match(
    run({ coverageThreshold: { "src/**/*.js": { lines: 50 } } }).messages,
    /: src\/lib\/untested\.js: 0% of lines/,
  );
  assert.match(
    run({ coverageThreshold: { "./gone/": { lines: 1 } } }).messages,
    /no covered file matches the threshold for \.\/gone\//,
  );
});

test("what Babel adds does not count", (t) => {
  const presets = [["@babel/preset-env", { targets: { node: "current" } }], "@babel/preset-typescript"];
  const files = {
    "package.json": JSON.stringify({ jest: {}, babel: { presets } }),
    "one.ts": "export default 1;",
    "sum.ts": `import * as all from "./one";
      export enum Kind { A }
      export const sum = (n: number = 2) => all.default + n;
      export const never = () => sum(1) || 0;`,
    "sum.test.ts": `import { sum } from "./sum";\ntest("adds", () => expect(sum()).toBe(3));`,
  };
  const app = project(t, files, { packages: "jest" });
  const wrapped = {
    "package.json": JSON.stringify({ jest: { transform: { "\\.ts$": "./compile.js" } } }),
    "compile.js": `module.exports = require("babel-jest").createTransformer(${JSON.stringify({ presets })});`,
  };
  for (const change of [{}, wrapped]) {
    app.write(change);
    const file = app.green(1, ["--coverage"]).report.coverageMap[app.path("sum.ts")];
    assert.deepEqual(
      [1, 2, 3, 4].map((line) => counted(file, line)),
      ["", "", "s1,1 f1 b1", "s1,0 f0 b0,0"],
    );
  }
});

test("under swc and ts-jest, the figures are Jest's, which count what those add", (t) => {
  for (const transform of ["@swc/jest", "ts-jest"]) {
    const config = { transform: { "\\.ts$": transform }, testRegex: "test.ts$", coverageReporters: ["json-summary"] };
    const files = {
      "package.json": JSON.stringify({ jest: { ...config, collectCoverageFrom: ["src/**"] } }),
      "tsconfig.json": '{ "compilerOptions": { "target": "es2022", "module": "commonjs", "isolatedModules": true } }',
      "src/index.ts": 'export { never, sum } from "./sum";',
      "src/one.ts": "export default 1;",
      "src/untested.ts": 'import one from "./one";\nexport const two = one + one;',
      "src/sum.ts": `import one from "./one";
        export const sum = (n: number = 2) => one + n;
        export function never() {
          return sum(1) || 0;
        }`,
      "sum.test.ts": 'import { sum } from "./src";\ntest("adds", () => expect(sum()).toBe(3));',
    };
    const app = project(t, files, { packages: "jest" });
    const figures = () =>
      Object.entries(JSON.parse(app.read("coverage/coverage-summary.json"))).flatMap(([name, all]) =>
        ["statements", "branches", "functions", "lines"].map(
          (it) => `${name} ${it} ${all[it].covered}/${all[it].total}`,
        ),
      );
    runJest(app, "--coverage");
    const expected = figures();
    app.remove("coverage");
    app.green(1, ["--coverage"]);
    assert.deepEqual(figures(), expected, transform);
  }
});

test("writes Clover's XML by default, and Cobertura's", (t) => {
  const app = project(t, {
    ...FILES,
    "src/a&b.js": "export const either = (a) => a || 1;",
    ...vitest({ include: ["src/**"] }),
  });
  app.green(1, ["--coverage"]);
  const clover = app.read("coverage/clover.xml");
  assert.match(
    clover,
    /<metrics statements="4" coveredstatements="1" conditionals="2" coveredconditionals="0" methods="3"/,
  );
  assert.match(
    clover,
    /<file name="a&amp;b.js"[^]*?<line num="1" count="0" type="cond" truecount="0" falsecount="2"\/>/,
  );
  app.green(1, ["--coverage", "--coverage.reporter", "cobertura"]);
  const cobertura = app.read("coverage/cobertura-coverage.xml");
  assert.ok(cobertura.includes(`<source>${app.root}</source>`));
  assert.match(
    cobertura,
    /line-rate="0.5000" [^>]* filename="src\/half.js">[^]*?<line number="3" hits="0" branch="false"/,
  );
  assert.match(cobertura, /<line number="1" hits="0" branch="true" condition-coverage="0% \(0\/2\)"/);
});

test("Vitest 3 counts files that no test loads, but not its usual exceptions", (t) => {
  const others = { "dist/built.js": HALF, "test/helper.js": HALF, "eslint.config.js": HALF, "tool.js": HALF };
  const app = project(t, { ...FILES, ...others, ...vitest({}) }, { packages: "vitest-3" });
  assert.deepEqual(names(app, app.green(1, ["--coverage"])), ["src/half.js", "src/lib/untested.js", "tool.js"]);
});

test("the counts of several projects add up", (t) => {
  const projects = ["used", "unused"].map((name) => ({ test: { name, globals: true, include: [`${name}.test.js`] } }));
  const calling = (name) =>
    `import { ${name} } from "./half.js";\ntest("${name}", () => expect(${name}()).toBeTruthy());`;
  const app = project(t, {
    "vitest.config.js": `export default ${JSON.stringify({ test: { projects } })}`,
    "half.js": HALF,
    "used.test.js": calling("used"),
    "unused.test.js": calling("unused"),
  });
  const file = app.green(2, ["--coverage"]).report.coverageMap[app.path("half.js")];
  assert.deepEqual([counted(file, 1), counted(file, 3)], ["s2,1 f1", "s1"]);
});

test("reports keep source as text, and leave the user's files alone", (t) => {
  const app = project(t, { ...FILES, ...vitest({ include: ["src/**"], reporter: ["html", "json-summary"] }) });
  app.write({ "coverage/notes.txt": "mine", "src/a <b>#.js": HALF, "public/index.html": "mine" });
  app.green(1, ["--coverage"]);
  assert.match(app.read("coverage/half.js.html"), /<mark class=unrun>return "&lt;\/code&gt;&lt;script&gt;";<\/mark>/);
  assert.match(app.read("coverage/index.html"), /href="\.\/a%20%3Cb%3E%23\.js\.html">a &lt;b&gt;#\.js</);
  assert.deepEqual(JSON.parse(app.read("coverage/coverage-summary.json")).total.lines, {
    total: 5,
    covered: 1,
    skipped: 0,
    pct: 20,
  });
  app.write({ "coverage/coverage-summary.json": "edited, and so mine" });
  app.green(1, ["--coverage", "--coverage.reporter", "lcovonly"]);
  assert.deepEqual(fs.readdirSync(app.path("coverage")), [
    ".greenroom-reports.json",
    "coverage-summary.json",
    "lcov.info",
    "notes.txt",
  ]);
  const { status, output } = app.command(["test", "--coverage", "--coverage.reportsDirectory", "public"]);
  assert.deepEqual([status, app.read("public/index.html")], [2, "mine"]);
  assert.match(output, /public\/index\.html is not a report/);
});
