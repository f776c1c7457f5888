// `greenroom/vite`, in the project's own Vite.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openBrowser } from "./support/browser.mjs";
import { processesOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

const FILES = {
  "vite.config.ts": 'import greenroom from "greenroom/vite"; export default { plugins: [greenroom()] };',
  "tsconfig.json": '{ "compilerOptions": { "verbatimModuleSyntax": true } }',
  "index.html": '<p></p><script type="module" src="/main.ts"></script>',
  "main.ts":
    'import { gross } from "./price"; document.querySelector("p").textContent = `${gross(8)}`; import.meta.hot?.accept();',
  "sample.ts": 'globalThis.sample = "FOR TESTS"; export const net = 8;',
  "price.ts": `import { equal } from "greenroom";
import { net } from "./sample";
const sample = () => net;
export const gross = (net: number) => net * 1.25;
if (import.meta.test) {
  import.meta.test.test("gross, FOR TESTS", () => equal([gross(sample()), process.env.NODE_ENV], [10, "test"]));
}`,
};

function withPlugin(t, files, packages) {
  const app = project(t, files, { packages });
  fs.mkdirSync(app.path("node_modules"));
  fs.symlinkSync(path.dirname(import.meta.dirname), app.path("node_modules/greenroom"));
  const vite = app.path("../node_modules/vite/bin/vite.js");
  const build = () => spawnSync(process.execPath, [vite, "build"], { cwd: app.root, env: app.env, encoding: "utf8" });
  return { app, vite, build };
}

for (const packages of ["current", "vitest-3"]) {
  test(`a red test stops the build, and no test is in the bundle (${packages})`, (t) => {
    const { app, build } = withPlugin(t, FILES, packages);
    app.edit("price.ts", "1.25", "1.5");
    const red = build();
    assert.equal(red.status, 1);
    assert.match(red.stdout, /FAIL price.ts > gross/);
    assert.equal(fs.existsSync(app.path("dist/index.html")), false);

    app.edit("price.ts", "1.5", "1.25");
    app.green(1);
    const green = build();
    assert.equal(green.status, 0, green.stdout + green.stderr);
    assert.match(green.stdout, /1 passed \(1 reused\)/);
    const bundle = fs
      .readdirSync(app.path("dist/assets"))
      .map((name) => app.read(`dist/assets/${name}`))
      .join();
    assert.match(bundle, /1\.25|\b10\b/);
    assert.doesNotMatch(bundle, /FOR TESTS|import\.meta\.test|greenroom/);
  });
}

test("the gate reuses no result that rests on chance, and a test can itself run a build", (t) => {
  const { app, build } = withPlugin(t, {
    ...FILES,
    "dice.test.ts": 'import { assert, test } from "greenroom"; test("dice", () => assert(Math.random() < 1));',
  });
  app.green(2);
  assert.deepEqual(app.green(2).ran, []);
  assert.match(build().stdout, /2 passed \(1 reused\)/);
  app.write({
    "build.test.ts": `import { execSync } from "node:child_process"; import { test } from "greenroom";
      test("builds", { timeout: 60_000 }, () => void execSync("node ../node_modules/vite/bin/vite.js build"));`,
  });
  app.green(3);
});

test("under `vite dev` a red test is in the overlay until it is mended", async (t) => {
  const { app, vite } = withPlugin(t, FILES);
  const server = spawn(process.execPath, [vite, "--host", "127.0.0.1", "--port", "0"], { cwd: app.root, env: app.env });
  t.after(() => server.kill());
  let output = "";
  server.stdout.on("data", (text) => (output += text));
  const [url] = await until("Vite listens", () => /http:\S+\//.exec(output));
  const page = await openBrowser(t);
  await page.goto(url);
  await page.getByText("10").waitFor();
  const overlay = page.locator("vite-error-overlay").getByText("FAIL price.ts > gross");

  app.edit("price.ts", "1.25", "1.5");
  await page.locator("body > p", { hasText: "12" }).waitFor();
  await overlay.waitFor();
  await page.reload();
  await overlay.waitFor();
  app.edit("price.ts", "1.5", "1.25");
  await page.locator("body > p", { hasText: "10" }).waitFor();
  await overlay.waitFor({ state: "detached" });
  assert.deepEqual(page.problems, []);

  server.kill("SIGKILL");
  app.command(["stop"]);
  await until("nothing is left", () => processesOf(app).length === 0);
});

test("a `.only` that was left in stops a release, even from a result that is reused", (t) => {
  const tests = 'test.only("one", () => {}); test("two", () => { throw new Error("red"); });';
  const app = project(t, {
    "own.test.ts": `import { test } from "greenroom"; ${tests}`,
    "vitest.test.ts": `import { describe, test } from "vitest"; describe("nested", () => { ${tests} });`,
    "skips.test.ts": 'import { test } from "vitest"; test("three", () => {}); test.skip("four", () => {});',
  });
  assert.equal(app.test().status, 0);
  const { status, messages, ran } = app.test(["--release"]);
  const named = messages.match(/\w+(?=\.test\.ts)/g);
  assert.deepEqual([status, ran, named.sort()], [1, [], ["own", "vitest"]], messages);
});
