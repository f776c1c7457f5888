// What a person is told when a run cannot go as it should, and the exit status.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const PASSES = 'import { test } from "greenroom";\ntest("a", () => {});\n';
const importing = (specifier) => ({ "a.test.ts": `import "${specifier}";\n${PASSES}` });

const CASES = {
  "a syntax error": {
    files: { ...importing("./b"), "b.ts": "const b = (;\n" },
    says: "SyntaxError: Unexpected token\n --> b.ts:1:12\n  |\n1 | const b = (;\n  |            ^\n",
  },
  "a missing import": {
    files: importing("./none"),
    says: "ImportError: Cannot find module './none' from 'a.test.ts'\n --> a.test.ts:1:8",
  },
  "a broken tsconfig": {
    files: { "tsconfig.json": '{\n  "compilerOptions": { ] }' },
    says: "ConfigError: this tsconfig cannot be read: key must be a string at line 2 column 24\n --> tsconfig.json:2:24",
  },
  "a broken manifest": {
    files: { "package.json": '{ "jest": ] }' },
    status: 2,
    says: "ConfigError: this file is not JSON: expected value at line 1 column 11\n --> package.json:1:11",
  },
  "a configuration that throws": {
    files: { "jest.config.js": "export default { a: nope };" },
    status: 2,
    says: "ReferenceError: the configuration cannot be loaded: nope is not defined\n --> jest.config.js:1:21",
  },
  "an unhandled rejection": {
    files: { "a.test.ts": `${PASSES}test("loses", () => void Promise.reject(new Error("lost")));` },
    says: 'Error: unhandled rejection during "loses": lost\n --> a.test.ts:3:41',
  },
  "a time-out": {
    files: { "package.json": '{ "jest": {} }', "a.test.ts": '\ntest("waits", (done) => {}, 10);' },
    says: " --> a.test.ts:2:1",
  },
  "no Node": { env: { PATH: "/nonexistent" }, status: 2, says: "there is no `node` on the PATH\nhint: install Node" },
  "no tests": { files: { "package.json": '{ "jest": {} }', "a.test.ts": "" }, says: "this file declares no tests" },
  "a path that matches nothing": { args: ["cart"], says: "no test file matches cart" },
  "a name that matches nothing": { args: ["-t", "cart"], says: "no test's name matches /cart/" },
  "a name that is no pattern": { args: ["-t", "("], status: 2, says: "/(/ is not a regular expression" },
  "an unknown project": { args: ["--project", "web"], status: 2, says: "there is no project `web`" },
  "an unknown reporter": { args: ["--reporter", "tap"], status: 2, says: "choose tree, dot, json, junit or github" },
  "a report that cannot be written": {
    args: ["--outputFile", "a.test.ts/report"],
    status: 2,
    says: "the report cannot be written: a.test.ts/report",
  },
};

for (const [name, { files, args = [], env, status = 1, says }] of Object.entries(CASES)) {
  test(name, (t) => {
    const run = project(t, { "a.test.ts": PASSES, ...files }).command(["test", "--no-server", ...args], env);
    assert.ok(run.output.includes(says), run.output);
    assert.equal(run.status, status);
  });
}
