// The project server: it may cost time, and never a verdict.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { finished, processesOf, serverOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

const FILES = {
  "value.ts": "export const value = () => 0;",
  "a.test.ts": `import { equal, test } from "greenroom"; import { value } from "./value";
    test("is even", () => equal(value() % 2, 0));`,
};

test("the first command starts it, stop ends it, and CI does without", (t) => {
  const app = project(t, FILES);
  app.green(1, [], { CI: "true" });
  app.green(1, ["--no-server"]);
  assert.deepEqual(processesOf(app), []);
  app.green(1, ["--all"]);
  const before = processesOf(app);
  app.green(1, ["--all"]);
  assert.deepEqual(processesOf(app), before, "the server and its workers stay warm");
  assert.equal(fs.statSync(`/tmp/greenroom-${process.getuid()}`).mode & 0o077, 0);
  assert.equal(app.command(["stop"]).output, "Stopped the project server.\n");
  assert.deepEqual(processesOf(app), []);
  assert.equal(app.command(["stop"]).output, "No project server is running.\n");
});

test("a command sees a save made the moment before it", (t) => {
  const app = project(t, FILES);
  for (let round = 10; round < 60; round++) {
    app.write({ "value.ts": `export const value = () => ${round};` });
    assert.equal(app.test().status, round % 2);
  }
});

test("clients that come at once are each served, with their own environment", async (t) => {
  const app = project(t, {
    "a.test.ts": 'import { equal, test } from "greenroom"; test("a", () => equal(process.env.WHO, "0"));',
  });
  const runs = [0, 1, 0, 1].map((who) => finished(app.start(["test"], { WHO: String(who) })));
  assert.deepEqual(
    (await Promise.all(runs)).map(({ status }) => status),
    [0, 1, 0, 1],
  );
});

test("a configuration that has been replaced leaves no process behind", (t) => {
  const app = project(t, FILES);
  const counts = [1, 2, 3].map((round) => {
    const plugin = `{ name: "round ${round}", transform() {} }`;
    app.write({ "vitest.config.js": `export default { plugins: [${plugin}], test: { testTimeout: 900${round} } };` });
    app.green(1, ["--all", "--workers", "1"]);
    return processesOf(app).length;
  });
  assert.deepEqual(counts, [3, 3, 3]);
});

test("a plugin whose process is killed gets one more try", (t) => {
  const app = project(t, {
    ...FILES,
    "vitest.config.js": `import fs from "node:fs";
      function transform() {
        if (fs.existsSync("killed")) return;
        fs.writeFileSync("killed", "");
        process.kill(process.pid, "SIGKILL");
      }
      export default { plugins: [{ name: "doomed", transform }] };`,
  });
  app.green(1);
  assert.equal(app.read("killed"), "");
});

test("it notices another Node", (t) => {
  const app = project(t, { ...FILES, "bin/node": `#!/bin/sh\nexec "${process.execPath}" "$@"\n` });
  fs.chmodSync(app.path("bin/node"), 0o755);
  app.green(1);
  assert.deepEqual(app.green(1, [], { PATH: `${app.path("bin")}:${process.env.PATH}` }).ran, ["is even"]);
});

test("killing it in the middle of a run costs time and nothing else", async (t) => {
  const app = project(t, {
    ...FILES,
    "slow.test.ts": `import fs from "node:fs"; import { assert, test } from "greenroom";
      test("slow", { timeout: 60_000 }, () => {
        if (fs.existsSync("started")) return assert(true);
        fs.writeFileSync("started", "");
        for (;;);
      });`,
  });
  const run = finished(app.start(["test", "--reporter", "json"]));
  await until("the test runs", () => fs.existsSync(app.path("started")));
  const doomed = processesOf(app).filter(({ isNode }) => isNode);
  process.kill(serverOf(app.root), "SIGKILL");
  const { status, stdout } = await run;
  assert.deepEqual([status, JSON.parse(stdout).numPassedTests], [0, 2]);
  assert.ok(!processesOf(app).some(({ pid }) => doomed.some((old) => old.pid === pid)), "its workers went with it");
});

test("idle workers that were killed are replaced", (t) => {
  const app = project(t, FILES);
  app.green(1);
  for (const { pid, isNode } of processesOf(app)) if (isNode) process.kill(pid, "SIGKILL");
  app.green(1, ["--all"]);
});

test("a cache that is damaged, deleted or cannot be written costs time and nothing else", (t) => {
  const app = project(t, FILES);
  const cache = app.path(".greenroom/cache");
  const eachFile = (harm) => () => fs.readdirSync(cache).forEach((name) => harm(path.join(cache, name)));
  const harms = [
    eachFile((file) => fs.truncateSync(file, fs.statSync(file).size >> 1)),
    eachFile((file) =>
      fs.writeFileSync(
        file,
        fs.readFileSync(file).map((byte, index) => (index % 97 === 60 ? ~byte : byte)),
      ),
    ),
    () => fs.renameSync(cache, `${app.root}-cache`),
    // Writing to this device fails as it does on a full disk.
    eachFile((file) => (fs.rmSync(file), fs.symlinkSync("/dev/full", file))),
  ];
  for (const [round, harm] of harms.entries()) {
    app.write({ "value.ts": `export const value = () => ${round * 2};` });
    app.green(1);
    if (round % 2) app.command(["stop"]);
    // The server answers this only once it has finished writing.
    else app.command(["status"]);
    harm();
    app.green(1);
    app.edit("value.ts", ";", " + 1;");
    assert.equal(app.test().status, 1);
    assert.equal(app.test(["--no-server"]).status, 1);
  }
});

test("it leaves when its project is deleted", async (t) => {
  const app = project(t, FILES);
  app.green(1);
  // In one step, since the server may still be writing its cache.
  fs.renameSync(app.root, `${app.root}-gone`);
  await until("it has gone", () => !serverOf(app.root));
  fs.mkdirSync(app.root);
});
