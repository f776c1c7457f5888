// A cache that is restored in a fresh checkout at another path, beside other copies of greenroom and of Node.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PROGRAM, project } from "./support/project.mjs";

const file = (name, body, head = "") => ({
  [`${name}.test.js`]: `import { expect, test } from "vitest";\n${head}\ntest("${name}", async () => { ${body} });`,
});

function restored(t, from, files, options) {
  const app = project(t, files, { ...options, name: "second" });
  from.command(["stop"]);
  fs.cpSync(from.path(".greenroom/cache"), app.path(".greenroom/cache"), { recursive: true });
  return app;
}

const PORTABLE = {
  "vitest.config.js": `export default { resolve: { alias: { "@": import.meta.dirname + "/src" } }, test: { setupFiles: ["./setup.js"] } };`,
  "setup.js": "globalThis.ready = true;",
  "src/price.ts": "export const price = (): number => 3;\nexport const unused = () => 1;",
  "data.json": "[1]",
  ...file(
    "alias",
    "expect([price(), ready, import.meta.env.MODE]).toEqual([3, true, 'test']);",
    'import { price } from "@/price";',
  ),
  ...file("dynamic", 'expect((await import("./src/" + "price.ts")).price()).toBeGreaterThan(0);'),
  ...file("relative", 'expect(fs.readFileSync("data.json", "utf8")).toBe("[1]");', 'import fs from "node:fs";'),
  ...file("snapshot", "expect(1).toMatchSnapshot();"),
  "__snapshots__/snapshot.test.js.snap":
    "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`snapshot 1`] = `1`;\n",
  ...file("dom", "expect(document.body.children.length).toBe(0);", "// @vitest-environment jsdom"),
};

test("results hold at another path, and still follow their inputs there", (t) => {
  const first = project(t, PORTABLE, { name: "first" });
  first.green(5, [], { CI: "1" });
  const second = restored(t, first, PORTABLE);
  const env = { CI: "1", HOME: second.root, TMPDIR: "/var/tmp" };
  assert.deepEqual(second.green(5, [], env).ran, []);
  assert.match(second.command(["why", "src/price.ts"], env).output, /alias.test.js › alias: uses `price`/);
  second.edit("src/price.ts", "=> 1", "=> 2");
  second.write({ "data.json": "[2]" });
  assert.deepEqual(second.test([], env).ran, ["relative"]);
  second.edit("src/price.ts", "=> 3", "=> 4");
  assert.equal(second.test([], env).verdicts.alias, "failed");
});

test("a result that could have seen its path, or the user's folders, is not reused elsewhere", (t) => {
  const sees = (name, expression, head) => file(name, `expect(String(${expression})).toContain("fir" + "st");`, head);
  const files = {
    "vitest.config.js":
      "export default { define: { ROOT: JSON.stringify(process.cwd()), 'a.b': JSON.stringify(process.cwd()) } };",
    "node_modules/where/index.js": "exports.folder = __dirname;",
    ...sees("cwd", "process.cwd()"),
    ...sees("resolve", "path.resolve('x')", 'import path from "node:path";'),
    ...sees("realpath", "fs.realpathSync.native('.')", 'import fs from "node:fs";'),
    ...sees("real", "fs.realpathSync('.')", 'import fs from "node:fs";'),
    ...sees("spied", "(vi.spyOn(process, 'cwd'), process.cwd())", 'import { vi } from "vitest";'),
    ...sees("meta", "import.meta.url"),
    ...sees("dirname", "__dirname"),
    ...sees("dependency", "folder", 'import { folder } from "where";'),
    ...sees("stack", "new Error().stack"),
    ...sees("state", "expect.getState().testPath"),
    ...sees("missing", "await import('./ab' + 'sent.js').catch((error) => error.message)"),
    ...sees("replaced", "a.b"),
    ...sees("home", "os.homedir()", 'import os from "node:os";'),
    ...sees("temporary", "tmpdir()", 'import { tmpdir } from "node:os";'),
    "marked.js": "",
    ...file("imported", "await import(process.env.MARK);"),
    ...file("named", "expect(fs.existsSync(process.env.MARK)).toBe(true);", 'import fs from "node:fs";'),
  };
  // A global that holds the path counts for every test, so it is tried apart from the rest.
  const sets = [
    { ...files, "vitest.config.js": files["vitest.config.js"].replace(/ROOT: \S+/, "") },
    { "vitest.config.js": files["vitest.config.js"], ...sees("global", "ROOT") },
  ];
  for (const set of sets) {
    const first = project(t, set, { name: "first" });
    const env = (app) => ({ HOME: app.root, TMPDIR: app.root, MARK: first.path("marked.js") });
    const { ran } = first.green(Object.keys(set).filter((name) => name.includes(".test.")).length, [], env(first));
    const second = restored(t, first, set);
    fs.rmSync(first.path("marked.js"), { force: true });
    assert.deepEqual(second.test([], env(second)).verdicts, Object.fromEntries(ran.map((name) => [name, "failed"])));
  }
});

test("greenroom and Node are known by their content", (t) => {
  const app = project(t, file("a", ""));
  const copy = (from, to) => fs.cpSync(from, app.path(`../tools/${to}`), { recursive: true });
  copy(PROGRAM, "greenroom");
  copy(path.join(PROGRAM, "../../../runtime/dist"), "runtime/dist");
  copy(process.execPath, "node");
  // Some builds of Node keep their engine in a library there.
  fs.symlinkSync(path.join(process.execPath, "../../lib"), app.path("../lib"));
  const tools = app.path("../tools");
  function isReused() {
    const options = { cwd: app.root, env: { ...app.env, PATH: tools }, encoding: "utf8" };
    const { stdout } = spawnSync(`${tools}/greenroom`, ["test", "--no-server", "--reporter", "json"], options);
    assert.equal(JSON.parse(stdout).numPassedTests, 1);
    return JSON.parse(stdout).numReusedTests === 1;
  }
  app.green(1, ["--no-server"]);
  assert.equal(isReused(), true);
  for (const name of ["runtime/dist/spy.cjs", "node"]) {
    fs.appendFileSync(`${tools}/${name}`, "\n");
    assert.deepEqual([isReused(), isReused()], [false, true], name);
  }
});
