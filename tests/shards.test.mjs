// --shard and merge, on checkouts at different paths with different caches.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const file = (name, body = "") => `import { expect, test } from "vitest";\ntest("${name}", () => { ${body} });`;
const NAMES = [..."abcdefg"];
const SUITE = Object.fromEntries(NAMES.map((name) => [`${name}.test.js`, file(name)]));
const durations = (milliseconds) => ({ ".greenroom/durations.json": JSON.stringify({ version: 1, milliseconds }) });

/** Runs one shard on `machine`, and returns the path of its report and the titles in it. */
function shard(machine, part, flags = []) {
  const name = `shard-${part.replace("/", "-")}.json`;
  const { status } = machine.command(["test", "--shard", part, "--reporter", "json", "--outputFile", name, ...flags]);
  const titles = JSON.parse(machine.read(name)).testResults.map((file) => file.assertionResults[0].title);
  return { status, titles, report: machine.path(name) };
}

test("three machines with different caches cover each test once, and merge gives one verdict", (t) => {
  const files = { ...SUITE, "d.test.js": file("d", "expect([1]).toEqual([2]);") };
  const machines = ["one", "two", "three"].map((name) => project(t, files, { name }));
  machines[0].test();
  machines[1].test(["a.test.js", "g.test.js"]);
  const shards = machines.map((machine, index) => shard(machine, `${index + 1}/3`));
  assert.deepEqual(shards.flatMap(({ titles }) => titles).sort(), NAMES);
  assert.deepEqual(shards.map(({ status }) => status).sort(), [0, 0, 1]);

  const [app, reports] = [project(t, files), shards.map(({ report }) => report).reverse()];
  const tree = app.command(["merge", ...reports]);
  assert.equal(tree.status, 1);
  assert.match(tree.output, /FAIL d.test.js > d\n[^]*--> d.test.js:2:\d+[^]*Tests +1 failed, 6 passed/);
  const json = JSON.parse(app.command(["merge", ...reports, "--reporter", "json"]).stdout);
  assert.deepEqual(
    json.testResults.map(({ name }) => name),
    NAMES.map((name) => app.path(`${name}.test.js`)),
  );
  assert.match(app.command(["merge", ...reports, "--reporter", "github"]).output, /^::error file=d.test.js,line=2/);
  app.command(["merge", ...reports, "--reporter", "junit", "--outputFile", "out/all.xml", "--record-durations"]);
  assert.match(app.read("out/all.xml"), /<testsuites name="greenroom" tests="7"[^>]* failures="1"/);
  const { milliseconds } = JSON.parse(app.read(".greenroom/durations.json"));
  assert.deepEqual(Object.keys(milliseconds), Object.keys(SUITE));
  assert.ok(
    Object.values(milliseconds).every((cost) => cost > 0),
    "reused files have their cost too",
  );
});

test("recorded durations balance the shards", (t) => {
  const app = project(t, {
    ...SUITE,
    ...durations({ ...Object.fromEntries(NAMES.map((name) => [`${name}.test.js`, 10])), "e.test.js": 100 }),
  });
  assert.deepEqual(shard(app, "1/2").titles, ["e"]);
  assert.match(app.command(["test", "--shard", "2/2"]).output, /Tests +6 passed\n[^]*2\/2 of 7 files, 7 of them with/);
  app.write({ ".greenroom/durations.json": '{\n<<<<<<< HEAD\n"version": 1 }' });
  const broken = app.command(["test", "--shard", "1/2"]);
  assert.equal(broken.status, 2);
  assert.match(broken.output, /cannot be read[^]*durations.json:2:1[^]*--record-durations/);
  app.green(7, ["--record-durations"]);
  assert.equal(shard(app, "1/2").status, 0);
});

test("merge refuses shards that are not one whole run", (t) => {
  const [app, other] = [project(t, SUITE), project(t, SUITE)];
  const [first, second] = ["1/2", "2/2"].map((part) => shard(app, part).report);
  assert.equal(app.command(["merge", first, second]).status, 0);
  function refuses(reports, pattern) {
    const { status, output } = app.command(["merge", ...reports]);
    assert.equal(status, 2, output);
    assert.match(output, pattern);
  }
  refuses([first], /no report of shard 2\/2/);
  refuses([first, second, first], /shard 1\/2 is there twice/);
  refuses([first, shard(app, "2/3").report], /is shard 1\/2, but .* is shard 2\/3/);
  refuses([first, "absent.json"], /absent.json cannot be read/);
  app.write({ "cut.json": app.read("shard-2-2.json").slice(0, 500), "whole.json": JSON.stringify(app.test().report) });
  refuses([first, "cut.json"], /cut.json is not the report of a shard/);
  refuses(["whole.json"], /whole.json is not the report of a shard/);
  refuses([first, shard(other, "2/2", ["-t", "b"]).report], /shards of different runs/);
  other.write(durations({ "b.test.js": 900, "c.test.js": 1 }));
  refuses([first, shard(other, "2/2").report], /shards of different runs/);

  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], { cwd: app.root });
  git("init", "-q");
  for (const part of ["1/2", "2/2"]) {
    git("commit", "-q", "--allow-empty", "-m", part);
    shard(app, part);
  }
  refuses([first, second], /is of commit \w+, but/);
});

test("a shard may be empty, but a whole run may not", (t) => {
  const app = project(t, { "a.test.js": file("a") });
  const merge = (flags) => {
    const shards = ["1/2", "2/2"].map((part) => shard(app, part, flags));
    return [...shards, app.command(["merge", ...shards.map(({ report }) => report)])].map(({ status }) => status);
  };
  assert.deepEqual(merge([]), [0, 0, 0]);
  assert.deepEqual(merge(["-t", "nothing"]), [0, 0, 1]);
  assert.deepEqual(merge(["nowhere"]), [1, 1, 1]);
  for (const part of ["0/2", "3/2", "1", "a/b"]) assert.equal(app.command(["test", "--shard", part]).status, 2);
});

test("coverage thresholds are for the merged run, and not for each shard", (t) => {
  const uses = (name) => `import { ${name} } from "./lib.js";\n${file(name, `${name}();`)}`;
  const app = project(t, {
    "vitest.config.js": "export default { test: { coverage: { thresholds: { functions: 100 } } } };",
    "lib.js": "export function a() {}\nexport function b() {}",
    "a.test.js": uses("a"),
    "b.test.js": uses("b"),
  });
  function merged() {
    const shards = ["1/2", "2/2"].map((part) => shard(app, part, ["--coverage"]));
    assert.deepEqual(
      shards.map(({ status }) => status),
      [0, 0],
    );
    return app.command(["merge", ...shards.map(({ report }) => report)]);
  }
  assert.equal(merged().status, 0);
  app.write({ "b.test.js": uses("a") });
  const { status, output } = merged();
  assert.equal(status, 1);
  assert.match(output, /50% of functions/);
});
