// Jest suites. The projects in `jest/` are run by Jest itself too, whose verdicts are the expected ones.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { runJest } from "./support/jest.mjs";
import { archive, project } from "./support/project.mjs";

const jestProject = (t, files) => project(t, { "package.json": '{ "jest": {} }', ...files }, { packages: "jest" });

const unpack = (t, name) => jestProject(t, archive(`jest/${name}`));

const verdicts = (report) =>
  report.testResults
    .flatMap((file) => [
      `${file.name}: ${file.status === "failed" ? "red" : "green"}`,
      ...file.assertionResults.map(
        ({ ancestorTitles, title, status }) =>
          `${[file.name, ...ancestorTitles, title].join(" > ")}: ${status.replace("pending", "skipped")}`,
      ),
    ])
    .sort();

for (const name of ["language", "mocks", "compilers"]) {
  test(`the verdicts are Jest's: ${name}`, (t) => {
    const app = unpack(t, name);
    const expected = runJest(app);
    assert.ok(expected.numPassedTests > 5 && expected.numFailedTests > 0);
    assert.deepEqual(verdicts(app.test().report), verdicts(expected));
    // Coverage hands some files to the project's own transform.
    assert.deepEqual(verdicts(app.test(["--coverage"]).report), verdicts(expected));
  });
}

test("snapshots are written as Jest writes them, and a change fails until -u", (t) => {
  const [app, file] = [unpack(t, "snapshots"), "__snapshots__/a.test.js.snap"];
  assert.match(app.test([], { CI: "1" }).messages, /Snapshot `d inline 1` is missing/);
  app.green(2);
  const written = app.read(file);
  fs.rmSync(app.path(file));
  const { snapshot, success } = runJest(app);
  assert.deepEqual([success, snapshot.matched, app.read(file)], [true, 5, written]);
  app.edit("a.test.js", "x = 1", "x = 2");
  assert.match(app.test().messages, /- {3}"x": 1,\n\+ {3}"x": 2,\n {2}}\nhint: if the change is meant/);
  app.green(2, ["-u"]);
  assert.equal(app.read(file), written.replace('"x": 1', '"x": 2'));
});

test("matchers built on jest-snapshot write what Jest reads, and fail on a change", (t) => {
  const app = jestProject(t, {
    "value.js": 'module.exports = " a ";',
    "a.test.js": `const { toMatchSnapshot, toMatchInlineSnapshot } = require("jest-snapshot");
      expect.extend({
        trimmed(text) { return toMatchSnapshot.call(this, text.trim(), "trimmed"); },
        listed(text, ...rest) { return toMatchInlineSnapshot.call(this, [text], ...rest); },
      });
      describe("text", () => {
        test("in a file", () => expect(require("./value")).trimmed());
        test("inline", () => expect(require("./value")).listed(\`
          [
            " a ",
          ]
        \`));
      });`,
  });
  assert.equal(app.test([], { CI: "1" }).verdicts["in a file"], "failed");
  app.green(2);
  assert.equal(runJest(app, "--ci").snapshot.matched, 2);
  app.write({ "value.js": 'module.exports = "b";' });
  assert.deepEqual(app.test().verdicts, { "in a file": "failed", inline: "failed" });
});

test("under jsdom, a DOM class leads to Node's own globals", (t) => {
  jestProject(t, {
    "a.test.js": `/** @jest-environment jsdom */
      test("outside", (done) => {
        expect(typeof setImmediate).toBe("undefined");
        new Node.constructor("return setImmediate")()(done);
      });`,
  }).green(1);
});

test("one inline snapshot may be given different texts", (t) => {
  jestProject(t, { "a.test.js": 'test.each([1, 2])("%i", (n) => expect(n).toMatchInlineSnapshot(`${n}`));' }).green(2);
});

test("a suite on Jest 29 has that version's aliases and printer", (t) => {
  const app = jestProject(t, {
    "node_modules/jest/package.json": '{ "version": "29.7.0" }',
    "a.test.js": `test("29", () => {
      expect(jest.fn()).not.toBeCalled();
      expect(new ArrayBuffer(1)).toMatchInlineSnapshot("ArrayBuffer []");
    });`,
  });
  app.green(1);
});

test("--config names a file whose paths start from its own folder", (t) => {
  const app = jestProject(t, {
    "e2e/settings.json": '{ "testRegex": "\\\\.e2e\\\\.js$", "setupFiles": ["./setup.js"] }',
    "e2e/setup.js": "globalThis.ready = true;",
    "e2e/a.e2e.js": 'test("ready", () => expect(ready).toBe(true));',
  });
  app.green(1, ["--config", "e2e/settings.json"]);
});

test("a project that is written out in place takes its rootDir from the working folder", (t) => {
  const app = jestProject(t, {
    "scripts/jest.config.js": 'module.exports = { projects: [{ rootDir: ".", roots: ["<rootDir>/src"] }] };',
    "src/a.test.js": 'test("found", () => expect(1).toBe(1));',
  });
  app.green(1, ["--config", "scripts/jest.config.js", "--runInBand"]);
  assert.equal(app.test(["absent"]).status, 1);
  app.green(0, ["absent", "--passWithNoTests"]);
});

test("modules are found in NODE_PATH, among what pnpm has hoisted, and through a mapping of vitest", (t) => {
  const app = jestProject(t, {
    "package.json": '{ "jest": { "moduleNameMapper": { "^vitest$": "<rootDir>/shim.js" } } }',
    "shim.js": "module.exports = 1;",
    "src/shared.js": "module.exports = 2;",
    "node_modules/.pnpm/node_modules/hoisted/index.js": "module.exports = 3;",
    "a.test.js":
      'test("finds", () => expect([require("vitest"), require("shared"), require("hoisted")]).toEqual([1, 2, 3]));',
  });
  app.green(1, [], { NODE_PATH: "src" });
  assert.match(app.test().messages, /Cannot find module 'shared'/);
});

test("a transform compiles an ES module with processAsync, and a missing import is shown in the source", (t) => {
  const app = jestProject(t, {
    "package.json": '{ "jest": { "transform": { "\\\\.mjs$": "./transform.js" } } }',
    "transform.js": `exports.process = () => { throw new Error("CommonJS is not supported") };
      exports.processAsync = async (source) => ({ code: "\\n\\n" + source });`,
    "a.test.mjs": 'test("runs", () => expect(1).toBe(1));',
  });
  app.green(1);
  app.write({ "a.test.mjs": 'import "./absent.mjs";' });
  assert.match(app.test().messages, /a\.test\.mjs:1:8/);
});

test("a spy can hide the window, or put a copy in its place", (t) => {
  const app = jestProject(t, {
    "a.test.js": `/** @jest-environment jsdom */
      test("hidden", () => {
        const copy = { ...window, location: { href: "elsewhere" } };
        const spy = jest.spyOn(global, "window", "get").mockReturnValue(undefined);
        expect(typeof window).toBe("undefined");
        spy.mockReturnValue(copy);
        expect([window.location.href, window.document.body.tagName]).toEqual(["elsewhere", "BODY"]);
        spy.mockRestore();
        expect(window.document).toBe(document);
      });`,
  });
  app.green(1);
});

test("a new mock, a Babel configuration and a preset are all inputs of a result", (t) => {
  const app = jestProject(t, {
    "package.json": '{ "jest": { "preset": "./preset.js" } }',
    "preset.js": "module.exports = { globals: { WANTED: 1 } };",
    "node_modules/pay/index.js": "module.exports = 1;",
    "a.test.js": 'test("pays", () => expect(require("pay")).toBe(WANTED));',
  });
  app.green(1);
  assert.deepEqual(app.green(1).ran, []);
  app.write({ "src/deep/__mocks__/pay.js": "module.exports = 2;" });
  assert.equal(app.test().verdicts.pays, "failed");
  app.edit("preset.js", "1", "2");
  app.green(1);
  const plugin = (value) => `module.exports = { plugins: [() => ({ visitor: {
    Identifier: (path) => void (path.node.name === "WANTED" && path.replaceWithSourceString("${value}")) } })] };`;
  app.write({ "babel.config.js": plugin(3) });
  assert.match(app.test().messages, /Expected: 3\nReceived: 2/);
  app.write({ "babel.config.js": plugin(2) });
  app.green(1);
});

test("a global that a setup file defines does not cost a worker", (t) => {
  const check = 'test("pid", () => console.log(`pid ${process.pid}`) ?? expect(matchMedia()).toBe(0));';
  const app = jestProject(t, {
    "jest.config.js": 'module.exports = { testEnvironment: "jsdom", setupFiles: ["./setup.js"] };',
    "setup.js": 'Object.defineProperty(window, "matchMedia", { writable: true, value: () => 1 });',
    "a.test.js": check,
    "b.test.js": `\n${check}`,
  });
  const [first, second] = app.command(["test", "--workers", "1"]).output.match(/\| pid \d+/g);
  assert.equal(first, second);
});

test("what cannot be honoured is named", (t) => {
  const app = jestProject(t, {
    "a.test.js": 'test("a", () => {});',
    "events.js": 'module.exports = class extends require("jest-environment-node").default { handleTestEvent() {} };',
  });
  for (const [config, status, message] of [
    [{ resolver: "./a.js" }, 2, "`resolver` is a setting that greenroom cannot honour, and it can change verdicts"],
    [{ testRunner: "jest-jasmine2" }, 2, "`testRunner` is a setting that greenroom cannot honour"],
    [{ haste: { defaultPlatform: "ios" } }, 2, "`haste.defaultPlatform` is a setting that greenroom cannot honour"],
    [{ preset: "absent" }, 2, "the preset `absent` cannot be found"],
    [{ transform: { "\\.js$": "absent" } }, 1, "the transform `absent` cannot be found"],
    [{ testEnvironment: "./events.js" }, 1, "this file's test environment, because it has `handleTestEvent`"],
  ]) {
    app.write({ "jest.config.json": JSON.stringify(config) });
    const run = app.test();
    assert.ok(run.messages.includes(message), run.messages);
    assert.equal(run.status, status);
  }
});
